//! What a kept request says of itself, and whether an erasure means it.

use std::time::Duration;

use hookproof_domain::{
    history::{Erasure, claimed_subject},
    kept_rejection::KeptRejection,
    receipt::{Outcome, Receipt},
    service,
    source::Source,
    text,
    verification::Verdict,
};
use memchr::memmem;

/// One reading of a request that nobody has vouched for.
pub(crate) struct Claims {
    pub(crate) event_id: Option<String>,
    event_type: Option<String>,
    subject: Option<String>,
    /// Whether the request has the form of the scheme that read it. Any scheme finds an `id` in many a body.
    pub(crate) is_in_form: bool,
}

impl Claims {
    /// The request as this source's scheme reads it.
    pub(crate) fn read(source: &Source, kept: &KeptRejection) -> Self {
        let examined = service::examine(source, &kept.request, &[], Duration::ZERO, kept.received_at);
        let is_malformed =
            matches!(&examined.verdict, Verdict::Rejected(it) if it.outcome() == Outcome::MalformedHeader);
        Self {
            event_id: examined.facts.event_id,
            event_type: examined.facts.event_type,
            subject: claimed_subject(source, &kept.request),
            is_in_form: !is_malformed,
        }
    }

    /// What was read of it when it came.
    pub(crate) fn recorded(receipt: Option<&Receipt>) -> Self {
        Self {
            event_id: receipt.and_then(|receipt| receipt.event_id.clone()),
            event_type: receipt.and_then(|receipt| receipt.event_type.clone()),
            subject: None,
            is_in_form: true,
        }
    }
}

/// Whether the request meets the filters, all but the source, by any reading. It has no delivery, so it meets none on those.
pub(crate) fn selects(erasure: &Erasure, kept: &KeptRejection, readings: &[Claims]) -> bool {
    let filter = &erasure.selection.filter;
    let agrees = |claims: &Claims| {
        let pairs = [
            (&filter.event_id, &claims.event_id),
            (&filter.event_type, &claims.event_type),
            (&filter.subject, &claims.subject),
        ];
        // A receipt has a stranger's text cut short.
        let short = |text: &Option<String>| text.as_deref().map(text::unverified);
        pairs.iter().all(|(wanted, claimed)| wanted.is_none() || short(wanted) == short(claimed))
    };
    let holds = |text| memmem::find(kept.request.body(), text).is_some();
    filter.statuses.is_empty()
        && filter.consumer.is_none()
        && filter.tenant.as_deref().is_none_or(|tenant| kept.is_for(tenant))
        && filter.request_id.is_none_or(|id| id == kept.request_id)
        && filter.period.since.is_none_or(|since| since <= kept.received_at)
        && filter.period.until.is_none_or(|until| kept.received_at < until)
        && readings.iter().any(agrees)
        && erasure.body_contains.as_ref().is_none_or(|needle| needle.spellings().any(holds))
}
