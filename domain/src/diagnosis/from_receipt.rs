//! What a receipt tells by itself. Only step 3 keeps the request, so steps 1 and 2 leave their clues in the detail.

use super::{Case, Cause, Explanation};
use crate::{
    receipt::Outcome,
    verification::{IN_MILLISECONDS, IN_SECONDS, OTHER_ENCODING, OTHER_SCHEME},
};

const HOUR_SECONDS: u64 = 60 * 60;
/// The widest offset of any time zone.
const MAX_ZONE_HOURS: u64 = 14;

pub(super) fn explain(case: &Case<'_>) -> Explanation {
    let receipt = case.receipt;
    let detail = receipt.detail.as_deref().unwrap_or("no detail was recorded");
    let recorded = |what: &str, advice: &str| Explanation::new(Cause::AsRecorded, format!("{what}: {detail}."), advice);
    let accepted = |summary: &str| Explanation::new(Cause::NotRejected, summary, "Nothing needs to be done.");
    match receipt.outcome {
        Outcome::Ok => accepted("The request was accepted, and its event stored."),
        Outcome::Duplicate => accepted("The request was genuine, and its event had been stored before."),
        Outcome::Handshake => accepted("The request was the provider's handshake, and it was answered."),
        Outcome::MalformedHeader => malformed(detail).unwrap_or_else(|| {
            recorded("The request was not in the scheme's format", "Compare it with `hookproof schemes`.")
        }),
        Outcome::TimestampOutOfRange => out_of_range(detail, receipt.skew_seconds),
        Outcome::SignatureMismatch if case.source.is_none() => Explanation::new(
            Cause::NotKept,
            format!("The source is no longer configured, so no mistake can be tried: {detail}."),
            "Run this with the settings of the server that took the request.",
        ),
        Outcome::SignatureMismatch if case.kept.is_some() => {
            recorded("A handshake failed", "Give the provider the text of the secret whose id is `verify-token`.")
        }
        Outcome::SignatureMismatch => Explanation::new(
            Cause::NotKept,
            format!("The request is not kept, so no mistake can be tried on it: {detail}."),
            "Explain a newer rejection. They are kept for 72 hours, unless the source keeps none, its room is full or \
             they were erased.",
        ),
        Outcome::NonceReused => Explanation::new(
            Cause::AsRecorded,
            "The signature was good, but the nonce had been used before: a replay, or a retry with the old headers.",
            "The sender must sign each attempt afresh, with a new random nonce.",
        ),
        Outcome::InvalidPayload => {
            recorded("The signature was good, but the body broke the scheme's rules", "The sender must mend the body.")
        }
        Outcome::UnknownSource => Explanation::new(
            Cause::AsRecorded,
            "No source had the name in the request's path.",
            "Correct the URL at the sender, or add the source. Letter case counts.",
        ),
        Outcome::MethodNotAllowed => recorded("The source does not take this method", "The sender must use POST."),
        Outcome::BodyIncomplete => {
            recorded("The body did not arrive in full", "Look at the sender's and the proxy's time-outs.")
        }
        Outcome::BodyTooLarge => {
            recorded("The body was over the limit", "If such bodies are expected, raise the source's `max-body-bytes`.")
        }
        Outcome::HandlerFailed => recorded(
            "The request was genuine, but the application's handler failed",
            "Nothing was used up: the sender's retry passes once the handler is mended.",
        ),
    }
}

fn malformed(detail: &str) -> Option<Explanation> {
    if let Some((_, names)) = detail.split_once(OTHER_SCHEME) {
        return Some(Explanation::new(
            Cause::OtherProvider,
            format!("The request has another provider's headers: those of the scheme{names}."),
            "Point that provider at a source of its own, or correct this source's `scheme`.",
        ));
    }
    let (_, encodings) = detail.split_once(OTHER_ENCODING)?;
    Some(Explanation::new(
        Cause::SignatureEncoding,
        format!("The signature is in the wrong encoding: it is written in{encodings}."),
        "The sender must encode the signature's bytes as the scheme says.",
    ))
}

fn out_of_range(detail: &str, skew_seconds: Option<i64>) -> Explanation {
    for (clue, sent, needed) in [(IN_MILLISECONDS, "milliseconds", "seconds"), (IN_SECONDS, "seconds", "milliseconds")]
    {
        if detail.contains(clue) {
            return Explanation::new(
                Cause::Milliseconds,
                format!("The timestamp is in {sent}, and the scheme needs {needed}."),
                format!("The sender must send and sign unix {needed}."),
            );
        }
    }
    let Some(skew) = skew_seconds else {
        let summary = format!("The sender's clock and this one differ: {detail}.");
        return Explanation::new(Cause::ClockDrift, summary, "Synchronise both clocks.");
    };
    let distance = skew.unsigned_abs();
    let hours = distance.saturating_add(HOUR_SECONDS / 2) / HOUR_SECONDS;
    let is_zone = (1..=MAX_ZONE_HOURS).contains(&hours) && distance.abs_diff(hours * HOUR_SECONDS) <= 60;
    let side = if skew > 0 { "behind" } else { "ahead of" };
    let otherwise = match (is_zone, skew > 0) {
        (true, _) => format!(" That is {hours} h, so one side may take local time for UTC."),
        (false, true) => " A delayed or replayed request looks the same.".into(),
        (false, false) => String::new(),
    };
    Explanation::new(
        Cause::ClockDrift,
        format!(
            "A clock has probably drifted: the signed time was {distance} s {side} this server's clock.{otherwise}"
        ),
        "Synchronise both clocks, and have the sender sign each attempt afresh. If the delay is real, raise \
         `timestamp-tolerance-seconds`.",
    )
}
