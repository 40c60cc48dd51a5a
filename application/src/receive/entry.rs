//! One request on its way into the store.

use std::{
    net::IpAddr,
    time::{Duration, Instant},
};

use hookproof_domain::{
    clock::Timestamp,
    kept_rejection::KeptRejection,
    receipt::{Outcome, Receipt},
    request::WebhookRequest,
    service::Admission,
    source::{Source, SourceName},
    text,
    verification::{Examination, Verdict, VerifiedWebhook},
};

use super::{Answer, Reception, Refusal};

/// A request's receipt, and whatever else is written with it. Step 4 may still change the outcome.
#[derive(Debug)]
pub struct Entry {
    /// The receipt.
    pub receipt: Receipt,
    pub(super) reception: Reception,
    pub(super) webhook: Option<Box<VerifiedWebhook>>,
    pub(super) kept: Option<Box<KeptRejection>>,
    pub(super) schema_version: Option<String>,
    /// Whether it is counted in a flood's shared receipt. Decided once, however often its transaction is run.
    pub(super) shares_receipt: Option<bool>,
    pub(super) started: Instant,
}

/// The sender is answered by this time, whatever the database does.
pub(super) const ANSWER_WITHIN: Duration = Duration::from_millis(4500);
/// No commit starts after this time: it might end after the sender was told to try again, and use up the nonce.
const COMMIT_WITHIN: Duration = Duration::from_secs(4);

impl Entry {
    /// The entry of a request that has been through steps 1 to 3, with a new receipt of the time `now`.
    pub fn examined(source: &Source, request: &WebhookRequest, examination: Examination, now: Timestamp) -> Self {
        let Examination { facts, verdict } = examination;
        let mut entry = Self::new(Receipt {
            event_id: facts.event_id,
            event_type: facts.event_type,
            delivery_id: facts.delivery_id,
            key_id: facts.key_id,
            skew_seconds: facts.skew_seconds,
            trace_id: facts.trace_id,
            body_bytes: Some(request.body().len() as u64),
            body_sha256: Some(hex::encode(request.body_sha256())),
            ..Receipt::new(now, source.name.to_string(), Outcome::Ok)
        });
        entry.schema_version = facts.schema_version;
        match verdict {
            Verdict::Verified(webhook) => entry.webhook = Some(webhook),
            Verdict::Handshake(reply) => entry.conclude(Outcome::Handshake, None, Reception::Handshake(reply)),
            Verdict::InvalidPayload(fault, detail) => {
                entry.conclude(Outcome::InvalidPayload, Some(&detail), Reception::InvalidPayload(fault));
            }
            Verdict::Rejected(rejection) => entry.settle(Admission::Rejected(rejection)),
        }
        if entry.receipt.outcome == Outcome::SignatureMismatch && source.keep_rejections {
            entry.kept = Some(Box::new(KeptRejection {
                request_id: entry.receipt.request_id,
                source: source.name.clone(),
                received_at: now,
                request: source.scheme.essentials(request),
            }));
        }
        entry
    }

    pub(super) fn refused(source: &str, refusal: Refusal, client_ip: Option<IpAddr>, now: Timestamp) -> Self {
        let (outcome, body_bytes, detail) = refusal.describe();
        let receipt = Receipt::new(now, text::bounded(source, SourceName::MAX_BYTES), outcome);
        let mut entry = Self::new(Receipt { body_bytes, client_ip, ..receipt });
        entry.conclude(outcome, Some(&detail), Reception::Refused(refusal));
        entry
    }

    /// Takes on the result of verification.
    pub(super) fn settle(&mut self, admission: Admission) {
        let event_id = || self.webhook.as_ref().map(|webhook| webhook.summary().event_id.clone()).unwrap_or_default();
        match admission {
            Admission::New => self.conclude(Outcome::Ok, None, Reception::Accepted { event_id: event_id() }),
            Admission::Duplicate => {
                self.conclude(Outcome::Duplicate, None, Reception::Duplicate { event_id: event_id() })
            }
            Admission::Rejected(rejection) => {
                self.conclude(rejection.outcome(), Some(rejection.detail()), Reception::Rejected(rejection.clone()));
            }
        }
    }

    pub(super) fn conclude(&mut self, outcome: Outcome, detail: Option<&str>, reception: Reception) {
        self.receipt.outcome = outcome;
        self.receipt.detail = detail.map(|detail| text::bounded(detail, text::MESSAGE_BYTES));
        self.reception = reception;
    }

    /// The size of the body that is written with it.
    pub(super) fn stored_bytes(&self) -> usize {
        let kept = self.kept.as_ref().map(|kept| kept.request.body());
        self.webhook.as_ref().map(|webhook| &webhook.content().body).or(kept).map_or(0, |body| body.len())
    }

    pub(super) fn is_late(&self) -> bool {
        self.started.elapsed() > COMMIT_WITHIN
    }

    pub(super) fn into_answer(self) -> Answer {
        Answer { request_id: self.receipt.request_id, reception: self.reception }
    }

    fn new(receipt: Receipt) -> Self {
        Self {
            receipt,
            reception: Reception::Unavailable,
            webhook: None,
            kept: None,
            schema_version: None,
            shares_receipt: None,
            started: Instant::now(),
        }
    }
}
