//! Handshakes: the requests by which a provider tests an endpoint.

use secrecy::ExposeSecret;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::{HandshakeReply, PayloadFault, Rejection, RejectionReason, Verdict, reader::Reader};
use crate::{clock::Timestamp, scheme::Handshake, secret::WebhookSecret};

/// The longest text that is sent back.
const MAX_ECHO_BYTES: usize = 1024;
/// The longest body that is searched for a handshake before any signature is checked.
const MAX_UNSIGNED_BODY_BYTES: usize = 4096;

/// The verdict on a request that is decided without a signature: a `GET`, or an unsigned handshake.
pub(crate) fn before_signature(reader: &Reader<'_>, secrets: &[WebhookSecret], now: Timestamp) -> Option<Verdict> {
    let mut handshakes = reader.scheme.definition.handshakes.iter();
    if reader.request.method() == "GET" {
        let found = handshakes.find(|it| it.verify_token.is_some() && matches(reader, it));
        return Some(match found.map(|it| (it, check_verify_token(reader, it, secrets, now))) {
            Some((handshake, Ok(()))) => answer(reader, handshake, None),
            Some((_, Err(detail))) => Verdict::Rejected(Rejection::new(RejectionReason::SignatureMismatch, detail)),
            None => Verdict::Rejected(Rejection::new(RejectionReason::MalformedHeader, "the GET is not a handshake")),
        });
    }
    // What looks like a signed event is treated as one: answering it as a handshake would acknowledge and lose it.
    let body_bytes = reader.request.body().len();
    let is_no_event = || body_bytes == 0 || (body_bytes <= MAX_UNSIGNED_BODY_BYTES && reader.items().is_err());
    let found = handshakes.find(|it| it.unsigned && it.verify_token.is_none() && is_no_event() && matches(reader, it));
    found.map(|handshake| answer(reader, handshake, None))
}

/// The verdict on a well-signed request that is a handshake.
pub(crate) fn after_signature(reader: &Reader<'_>, secret: &WebhookSecret) -> Option<Verdict> {
    let definition = &reader.scheme.definition;
    let is_signed = |it: &Handshake| it.verify_token.is_none() && (!it.unsigned || definition.covers(&it.when));
    let found = definition.handshakes.iter().find(|it| matches(reader, it) && is_signed(it));
    found.map(|handshake| answer(reader, handshake, Some(secret)))
}

fn matches(reader: &Reader<'_>, handshake: &Handshake) -> bool {
    reader.holds(&handshake.when, handshake.equals.as_deref())
        && handshake.unless.as_ref().is_none_or(|field| reader.value(field).is_none())
}

fn check_verify_token(
    reader: &Reader<'_>,
    handshake: &Handshake,
    secrets: &[WebhookSecret],
    now: Timestamp,
) -> Result<(), &'static str> {
    let mut tokens = secrets.iter().filter(|it| it.is_verify_token() && it.is_live(now)).peekable();
    tokens.peek().ok_or("the handshake needs a live secret with the id `verify-token`, and the source has none")?;
    let offered = handshake.verify_token.as_ref().and_then(|field| reader.value(field));
    // Digests have one length, so the comparison does not tell the token's.
    let offered = Sha256::digest(offered.ok_or("the handshake has no verify token")?);
    let is_known = tokens.any(|token| Sha256::digest(token.text().expose_secret()).ct_eq(&offered).into());
    is_known.then_some(()).ok_or("the handshake's verify token does not match")
}

fn answer(reader: &Reader<'_>, handshake: &Handshake, secret: Option<&WebhookSecret>) -> Verdict {
    match (reply(reader, handshake, secret), secret) {
        (Ok(reply), _) => Verdict::Handshake(reply),
        (Err(detail), Some(_)) => Verdict::InvalidPayload(PayloadFault::Malformed, detail),
        (Err(detail), None) => Verdict::Rejected(Rejection::new(RejectionReason::MalformedHeader, detail)),
    }
}

fn reply(reader: &Reader<'_>, handshake: &Handshake, secret: Option<&WebhookSecret>) -> Result<HandshakeReply, String> {
    let mut echo = String::new();
    if let Some(field) = &handshake.echo {
        let value = reader.required(field)?;
        if value.len() > MAX_ECHO_BYTES || !value.iter().all(|byte| matches!(byte, b' '..=b'~')) {
            return Err(format!("the handshake's {field} is not printable ASCII of at most {MAX_ECHO_BYTES} bytes"));
        }
        echo = String::from_utf8_lossy(&value).into();
    }
    let typed = |content_type| vec![("content-type", content_type)];
    let (headers, body) = match (&handshake.json, handshake.echo.as_ref().and_then(|field| field.headers().next())) {
        (Some(json), _) => {
            let key = secret.and_then(|secret| reader.scheme.key(secret).ok());
            let hmac = key.and_then(|(_, key)| key.sign(&[echo.as_bytes()])).map(|it| hex::encode(it.expose()));
            // The echo goes in last, so that a `$hmac` inside it stays text.
            let json = json.replace("$hmac", &serde_json::Value::from(hmac).to_string());
            (typed("application/json"), json.replace("$echo", &serde_json::Value::from(echo.as_str()).to_string()))
        }
        (None, Some(header)) => (vec![(header, echo.as_str())], String::new()),
        // Discord demands a content type even of an empty reply.
        (None, None) => (typed("text/plain; charset=utf-8"), echo.clone()),
    };
    Ok(HandshakeReply { status: handshake.status, headers: headers.into_iter().collect(), body: body.into() })
}
