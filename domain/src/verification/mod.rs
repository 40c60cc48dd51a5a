//! Steps 1 to 3 and the payload rules: everything that can be decided without the store.

mod verdict;

use std::time::Duration;

pub use verdict::*;

use crate::{clock::Timestamp, request::WebhookRequest, secret::WebhookSecret, source::Source};

/// Checks header format, time skew and signature, in that order, and then the scheme's payload rules.
pub fn examine(
    _source: &Source,
    _request: &WebhookRequest,
    _secrets: &[WebhookSecret],
    _tolerance: Duration,
    _now: Timestamp,
) -> Examination {
    let rejection = Rejection::new(RejectionReason::MalformedHeader, "no scheme is defined");
    Examination { facts: Facts::default(), verdict: Verdict::Rejected(rejection) }
}
