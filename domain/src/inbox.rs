//! Where accepted events are stored.

use async_trait::async_trait;

use crate::{
    clock::Timestamp,
    event::{Event, EventStatus},
    queue::Delivery,
    service::Admitted,
    store::StoreError,
};

/// Takes the events that have passed step 4, and no others.
#[async_trait]
pub trait Inbox<Tx>: Send + Sync {
    /// Stores events that this transaction has admitted, with their exact bytes.
    async fn store(&self, transaction: &Tx, events: &[Admitted], handling: Handling) -> Result<(), StoreError>;

    /// Completes a pending event that has this sender's id, and returns it for the caller to handle in this
    /// transaction. Of two callers only one gets it.
    async fn take_pending(
        &self,
        transaction: &Tx,
        source: &str,
        event_id: &str,
        now: Timestamp,
    ) -> Result<Option<Delivery>, StoreError>;
}

/// Who handles a new event.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Handling {
    /// A consumer, later.
    Queued,
    /// The caller, in the transaction that stores it. It is stored as completed.
    Inline,
}

impl Handling {
    /// The event as it reads once stored.
    pub fn event(self, admitted: &Admitted) -> Event {
        let is_inline = self == Self::Inline;
        let summary = admitted.summary();
        Event {
            id: admitted.id(),
            source: admitted.source().to_string(),
            event_id: summary.event_id.clone(),
            event_type: summary.event_type.clone(),
            subject: summary.subject.clone(),
            status: if is_inline { EventStatus::Completed } else { EventStatus::Pending },
            attempts: is_inline.into(),
            received_at: admitted.received_at(),
            occurred_at: summary.occurred_at,
            processed_at: is_inline.then_some(admitted.received_at()),
            erased_at: None,
            last_error: None,
            trace_id: summary.trace_id.clone(),
            unsigned: summary.unsigned.clone(),
        }
    }
}
