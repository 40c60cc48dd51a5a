//! Steps 1 to 3 and the payload rules: everything that can be decided without the store.

mod claim;
mod facts;
mod found;
mod handshake;
mod identity;
mod items;
mod json;
mod message;
mod payload;
mod proof;
mod reader;
mod signature;
mod time;
mod verdict;

use std::time::Duration;

pub(crate) use claim::{Claim, OTHER_ENCODING, OTHER_SCHEME};
pub(crate) use facts::{TRACE_HEADERS, subject};
pub(crate) use json::{JsonPaths, skip_space, split_value, without_mark};
pub(crate) use message::Message;
pub(crate) use reader::{FORM_CONTENT_TYPE, Reader};
pub use signature::WebhookSignature;
pub(crate) use time::{IN_MILLISECONDS, IN_SECONDS};
pub use verdict::*;

use crate::{clock::Timestamp, request::WebhookRequest, secret::WebhookSecret, source::Source, text};

/// What steps 1 to 3 found out about a request that passed them.
#[derive(Debug, Clone, Copy)]
pub struct Authentic<'a> {
    /// The secret that matched.
    pub secret: &'a WebhookSecret,
    /// The clock minus the signed time, if the scheme signs one.
    pub skew_seconds: Option<i64>,
}

/// Checks header format, time skew and signature, in that order, and then the scheme's payload rules.
pub fn examine(
    source: &Source,
    request: &WebhookRequest,
    secrets: &[WebhookSecret],
    tolerance: Duration,
    now: Timestamp,
) -> Examination {
    let reader = Reader::of(source, request);
    let mut facts = Facts::default();
    if let Some(verdict) = handshake::before_signature(&reader, secrets, now) {
        facts::read(&reader, &mut facts);
        return Examination { facts, verdict };
    }
    let passed = run_steps(source, &reader, secrets, tolerance, now, &mut facts.skew_seconds);
    facts::read(&reader, &mut facts);
    let verdict = match passed {
        Ok((claim, secret)) => {
            facts.key_id = Some(text::bounded(secret.id(), text::LABEL_BYTES));
            handshake::after_signature(&reader, secret)
                .unwrap_or_else(|| payload::judge(source, &reader, &claim, &mut facts))
        }
        Err(rejection) => Verdict::Rejected(rejection),
    };
    Examination { facts, verdict }
}

/// Steps 1 to 3 alone. The body is parsed only if the scheme keeps its signature or time there.
pub fn authenticate<'a>(
    source: &Source,
    request: &WebhookRequest,
    secrets: &'a [WebhookSecret],
    tolerance: Duration,
    now: Timestamp,
) -> Result<Authentic<'a>, Rejection> {
    let reader = Reader::of(source, request);
    let mut skew_seconds = None;
    let (_, secret) = run_steps(source, &reader, secrets, tolerance, now, &mut skew_seconds)?;
    Ok(Authentic { secret, skew_seconds })
}

fn run_steps<'r, 's>(
    source: &Source,
    reader: &'r Reader<'_>,
    secrets: &'s [WebhookSecret],
    tolerance: Duration,
    now: Timestamp,
    skew_seconds: &mut Option<i64>,
) -> Result<(Claim<'r>, &'s WebhookSecret), Rejection> {
    let fails = |reason| move |detail: String| Rejection::new(reason, detail);

    let claim = Claim::read(reader).map_err(fails(RejectionReason::MalformedHeader))?;

    *skew_seconds = claim.time.map(|time| time.skew(now));
    if let Some(time) = claim.time.filter(|_| source.scheme.checks_time()) {
        time.check(now, tolerance).map_err(fails(RejectionReason::TimestampOutOfRange))?;
    }

    let secret = claim.prove(reader, source.public_url.as_deref(), secrets, now);
    Ok((claim, secret.map_err(fails(RejectionReason::SignatureMismatch))?))
}

#[cfg(test)]
mod tests;
