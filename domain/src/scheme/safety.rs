//! The checks that keep a definition from trusting what its signature does not cover.

use super::{Handshake, Part, Place, SchemeDefinition, SchemeError, Selector, error::demand, identity_checks};

/// Headers that carry a sender's credentials. They are never stored.
const CREDENTIAL_HEADERS: [&str; 3] = ["authorization", "proxy-authorization", "cookie"];

pub(super) fn check(definition: &SchemeDefinition) -> Result<(), SchemeError> {
    check_signature(definition)?;
    check_time(definition)?;
    check_fields(definition)?;
    definition.handshakes.iter().try_for_each(|handshake| check_handshake(definition, handshake))?;
    identity_checks::check(definition)?;
    check_reply(definition)?;
    demand!(definition.max_body_bytes != Some(0), "`max-body-bytes` must be above 0");
    Ok(())
}

fn check_signature(definition: &SchemeDefinition) -> Result<(), SchemeError> {
    let signature = &definition.signature;
    demand!(
        signature.from.is_in_headers() || signature.from.is_in_body(),
        "`signature.from` must name either headers or body fields"
    );
    demand!(
        signature.from.body_paths().count() < 2 || signature.is_list(),
        "several body fields in `signature.from` form one list, which needs a `signature.separator` and no `wrapped`"
    );
    demand!(
        !definition.covers(&signature.from),
        "`signed` covers {}, which holds the signature; nothing can sign itself",
        signature.from
    );
    demand!(
        signature
            .separator
            .is_none_or(|it| it.is_ascii() && !it.is_ascii_alphanumeric() && !signature.prefix.contains(it)),
        "`signature.separator` must be a space or an ASCII mark that is not in `signature.prefix`"
    );
    let has_items = definition.fields().flat_map(Selector::places).any(|place| matches!(place, Place::Item(_)));
    demand!(
        signature.separator.is_some() || !(has_items || signature.marker.is_some()),
        "`item:` fields and `signature.marker` need a `signature.separator` that divides the signature into items"
    );
    let alternative = definition.alternative.iter().map(|alternative| (alternative.algorithm, &alternative.key));
    for (algorithm, key) in alternative.chain([(definition.algorithm, &definition.key)]) {
        demand!(
            algorithm.is_shared() || key.encoding.is_some(),
            "the public keys of {algorithm} need a `key.encoding`"
        );
    }
    // Otherwise a public key could be taken for a shared secret, and anyone could sign with it.
    demand!(
        definition.alternative.as_ref().is_none_or(|it| !definition.key.prefix.starts_with(&it.key.prefix)),
        "`alternative.key.prefix` must tell its secrets from the scheme's others"
    );
    Ok(())
}

fn check_time(definition: &SchemeDefinition) -> Result<(), SchemeError> {
    let Some(time) = &definition.timestamp else {
        demand!(!definition.signed.has(&Part::Timestamp), "`signed` holds {{timestamp}}; add `timestamp.from`");
        return Ok(());
    };
    demand!(
        definition.covers(&time.from),
        "the signature does not cover the timestamp ({}), so a captured request could be given a new time; add \
         {{timestamp}} to `signed`, or remove `timestamp`",
        time.from
    );
    Ok(())
}

fn check_fields(definition: &SchemeDefinition) -> Result<(), SchemeError> {
    let signature = &definition.signature;
    let is_private = |place: &Place| match place {
        Place::Header(name) if is_credential(name.as_str()) => true,
        Place::Item(prefix) => prefix.starts_with(&signature.prefix) || signature.prefix.starts_with(prefix),
        _ => signature.from.places().contains(place),
    };
    let nonce = definition.nonce.iter().map(|nonce| ("nonce", nonce));
    let echoes = definition.handshakes.iter().filter_map(|it| Some(("handshakes.echo", it.echo.as_ref()?)));
    for (key, selector) in definition.recorded_fields().chain(nonce).chain(echoes) {
        demand!(
            !selector.places().iter().any(is_private),
            "`{key}` would expose a signature or credential: {selector}"
        );
    }
    demand!(
        !definition.payload.require_type || definition.event_type.iter().flat_map(Selector::body_paths).count() > 0,
        "`payload.require-type` needs a `type` in the body"
    );
    demand!(
        definition.subject_by_type.is_empty() || definition.event_type.is_some(),
        "`subject-by-type` needs a `type`"
    );
    demand!(definition.nonce.as_ref().is_none_or(Selector::is_in_headers), "`nonce` must name a header");
    demand!(
        definition.url.body_digest_parameter.is_none() || definition.signed.has(&Part::Url),
        "`url.body-digest-parameter` needs {{url}} in `signed`, or nothing would cover the digest"
    );
    Ok(())
}

fn check_handshake(definition: &SchemeDefinition, handshake: &Handshake) -> Result<(), SchemeError> {
    let is_signed = !handshake.unsigned && handshake.verify_token.is_none();
    demand!(is_success(handshake.status), "a handshake's `status` must be from 200 to 299");
    demand!(
        !is_signed || [&handshake.when].into_iter().chain(&handshake.unless).all(|field| definition.covers(field)),
        "the signature does not cover a handshake's `when` or `unless`, so an event could be passed off as one"
    );
    let json = handshake.json.as_deref().unwrap_or("null");
    demand!(
        serde_json::from_str::<serde::de::IgnoredAny>(&json.replace("$echo", "\"\"").replace("$hmac", "\"\"")).is_ok(),
        "a handshake's `json` must be JSON, with $echo and $hmac outside quotes"
    );
    demand!(handshake.echo.is_some() || !json.contains("$echo"), "a handshake's $echo needs an `echo` field");
    demand!(
        !json.contains("$hmac") || (is_signed && handshake.echo.as_ref().is_some_and(|echo| definition.covers(echo))),
        "a handshake's $hmac would sign text that a stranger chose; it needs a signed request whose signature covers \
         `echo`"
    );
    Ok(())
}

fn is_credential(header: &str) -> bool {
    CREDENTIAL_HEADERS.iter().any(|name| name.eq_ignore_ascii_case(header))
}

fn check_reply(definition: &SchemeDefinition) -> Result<(), SchemeError> {
    demand!(
        definition.success_status.is_none_or(is_success),
        "`success-status` must be from 200 to 299, or the sender takes a stored event for a failure"
    );
    let Some(reply) = &definition.reply else { return Ok(()) };
    let is_media_type = |text: &str| text.contains('/') && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    demand!(
        reply.content_type.as_deref().map_or(reply.body.is_empty(), is_media_type),
        "`reply` needs a `content-type` such as \"text/xml\""
    );
    demand!(
        reply.body.is_empty() || !matches!(definition.success_status, Some(204 | 205)),
        "an answer of this `success-status` has no body; empty `reply.body`, or set `success-status = 200`"
    );
    Ok(())
}

fn is_success(status: u16) -> bool {
    (200..300).contains(&status)
}
