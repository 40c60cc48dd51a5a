//! The proof that an event has passed step 4.

use std::sync::Arc;

use crate::{
    clock::Timestamp,
    content::Content,
    id::Id,
    identity::Identity,
    receipt::Receipt,
    source::SourceName,
    verification::{EventSummary, VerifiedWebhook},
};

/// One event that has passed all four steps. Only step 4 can make one, and the inbox takes nothing else.
#[derive(Debug)]
pub struct Admitted {
    request_id: Id,
    received_at: Timestamp,
    webhook: Arc<VerifiedWebhook>,
}

impl Admitted {
    pub(super) fn new(receipt: &Receipt, webhook: Arc<VerifiedWebhook>) -> Self {
        Self { request_id: receipt.request_id, received_at: receipt.received_at, webhook }
    }

    /// The event's id: its receipt's, unless it is an item of a split batch.
    pub fn id(&self) -> Id {
        self.request_id
    }

    /// The id of the receipt that accepted it.
    pub fn request_id(&self) -> Id {
        self.request_id
    }

    /// When it was accepted.
    pub fn received_at(&self) -> Timestamp {
        self.received_at
    }

    /// The source whose secret signed it.
    pub fn source(&self) -> &SourceName {
        self.webhook.source()
    }

    /// What is recorded beside its bytes.
    pub fn summary(&self) -> &EventSummary {
        self.webhook.summary()
    }

    /// The identity that it has used up.
    pub fn identity(&self) -> Identity {
        self.webhook.identity()
    }

    /// Whether the identity may ever be forgotten.
    pub fn identity_expires(&self) -> bool {
        self.webhook.identity_expires()
    }

    /// Its own bytes, and their context.
    pub fn content(&self) -> &Content {
        self.webhook.content()
    }
}
