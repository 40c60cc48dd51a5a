//! What follows a good signature: the scheme's payload rules, and the event's identity.

use chrono::{DateTime, Datelike, SubsecRound};
use sha2::{Digest, Sha256};

use super::{EventSummary, Facts, PayloadFault, Verdict, VerifiedWebhook, claim::Claim, facts, reader::Reader};
use crate::{
    clock::Timestamp, content::Content, event::UnsignedPart, identity::Identity, nonce::Nonce, scheme::Selector,
    source::Source,
};

/// The verdict on a well-signed request that is not a handshake. It completes the facts with the event's id.
pub(super) fn judge(source: &Source, reader: &Reader<'_>, claim: &Claim<'_>, facts: &mut Facts) -> Verdict {
    let (scheme, definition) = (reader.scheme, &reader.scheme.definition);
    let id = definition.id.as_ref().and_then(|field| reader.value(field));
    if let Err((fault, detail)) = check_rules(source, reader, id.as_deref()) {
        return Verdict::InvalidPayload(fault, detail);
    }

    let is_ambiguous = scheme.boundaries.ambiguous || claim.message.has_open_query();
    let identity = match id.filter(|_| !is_ambiguous) {
        Some(id) => Identity::of_event_id(&source.name, &id),
        None => {
            let digest = digest(reader, claim, is_ambiguous);
            facts.event_id.get_or_insert_with(|| format!("sha256:{}", hex::encode(digest)));
            Identity::of_digest(&source.name, &digest)
        }
    };
    let summary = EventSummary {
        event_id: facts.event_id.clone().unwrap_or_default(),
        event_type: facts.event_type.clone(),
        subject: facts::label(reader, &definition.subject),
        occurred_at: definition.occurred_at.as_ref().and_then(|field| occurred_at(&reader.value(field)?)),
        trace_id: facts.trace_id.clone(),
        unsigned: scheme.unsigned.clone(),
    };
    Verdict::Verified(Box::new(VerifiedWebhook {
        source: source.name.clone(),
        nonce: claim.nonce.as_ref().and_then(|nonce| Nonce::new(source.name.clone(), nonce)),
        identity,
        identity_expires: scheme.checks_time() && !definition.unsigned_body,
        summary,
        content: Content {
            headers: scheme.event_headers(reader.request.headers()),
            query: String::new(),
            key_id: facts.key_id.clone(),
            delivery_id: facts.delivery_id.clone(),
            body: reader.request.body().clone(),
        },
    }))
}

fn check_rules(source: &Source, reader: &Reader<'_>, id: Option<&[u8]>) -> Result<(), (PayloadFault, String)> {
    let definition = &reader.scheme.definition;
    let rules = &definition.payload;
    let named = |field: &Option<Selector>| field.as_ref().map(ToString::to_string).unwrap_or_default();
    if rules.needs_json() {
        let json = reader.json().filter(|_| str::from_utf8(reader.request.body()).is_ok());
        let json = json.ok_or_else(|| (PayloadFault::Malformed, "the body is not JSON in UTF-8".into()))?;
        if let Some(field) = rules.id_equals.as_ref().filter(|field| reader.value(field).as_deref() != id) {
            return Err((PayloadFault::Malformed, format!("{} does not equal {field}", named(&definition.id))));
        }
        let mut type_paths = definition.event_type.iter().flat_map(Selector::body_paths);
        if rules.require_type && !type_paths.any(|path| json.is_string(path)) {
            return Err((PayloadFault::Malformed, format!("{} is not a string", named(&definition.event_type))));
        }
        if rules.require_id && id.is_none() {
            let detail = format!("{} is missing, empty, or neither a string nor a number", named(&definition.id));
            return Err((PayloadFault::Unprocessable, detail));
        }
    }
    if let Some((field, accepted)) = definition.schema_version.as_ref().zip(source.schema_versions.as_ref())
        && !reader.value(field).is_some_and(|version| accepted.iter().any(|it| *it.as_bytes() == *version))
    {
        return Err((PayloadFault::Unprocessable, format!("{field} is not among the source's `schema-versions`")));
    }
    Ok(())
}

fn digest(reader: &Reader<'_>, claim: &Claim<'_>, is_ambiguous: bool) -> [u8; 32] {
    let scheme = reader.scheme;
    let digest = match is_ambiguous {
        true => claim.message.digest(!scheme.digest_omits_time()),
        false if scheme.digests_body() => reader.request.body_sha256(),
        false => claim.message.digest(true),
    };
    // A sender that leaves the type unsigned may send one body under several types, and each is a real event.
    let unsigned_type = scheme.definition.event_type.as_ref().filter(|_| scheme.unsigned.contains(&UnsignedPart::Type));
    match unsigned_type.and_then(|field| reader.value(field)) {
        Some(event_type) => Sha256::new().chain_update(digest).chain_update(event_type).finalize().into(),
        None => digest,
    }
}

fn occurred_at(text: &[u8]) -> Option<Timestamp> {
    let at = DateTime::parse_from_rfc3339(str::from_utf8(text).ok()?).ok()?.trunc_subsecs(6);
    // Going through microseconds turns a leap second, which no store takes, into the next second.
    DateTime::from_timestamp_micros(at.timestamp_micros()).filter(|at| (1970..=9999).contains(&at.year()))
}
