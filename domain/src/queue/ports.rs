//! What the queue asks of storage.

use std::collections::HashMap;

use async_trait::async_trait;

use super::{Attempt, AttemptResult, QueuedEvent};
use crate::{clock::Timestamp, content::Content, event::EventStatus, id::Id, source::SourceName, store::StoreError};

/// The stored queue. Events are locked, changed in memory by [`QueuedEvent`]'s rules, and saved.
#[async_trait]
pub trait EventQueue<Tx>: Send + Sync {
    /// Whether the source has work. It opens no transaction and takes no lock, so it is cheap enough to poll.
    async fn due(&self, source: &SourceName, now: Timestamp) -> Result<Due, StoreError>;

    /// Locks events that are due, passing over those that another transaction holds.
    async fn lock_due(&self, transaction: &Tx, selection: DueEvents<'_>) -> Result<Vec<QueuedEvent>, StoreError>;

    /// Locks those of these events that exist, in order of id, waiting for other transactions.
    async fn lock(&self, transaction: &Tx, ids: &[Id]) -> Result<Vec<QueuedEvent>, StoreError>;

    /// The content of those of these events that still have it.
    async fn contents(&self, transaction: &Tx, ids: &[Id]) -> Result<HashMap<Id, Content>, StoreError>;

    /// How the latest recorded attempt at each of these events ended.
    async fn latest_results(&self, transaction: &Tx, ids: &[Id]) -> Result<HashMap<Id, AttemptResult>, StoreError>;

    /// Writes the queue state of events that this transaction has locked, and records the attempts that ended.
    ///
    /// A deferred attempt replaces its event's earlier deferred ones, since nothing else limits their number.
    async fn save(&self, transaction: &Tx, events: &[QueuedEvent], attempts: &[Attempt]) -> Result<(), StoreError>;
}

/// What a source has waiting.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Due {
    /// A pending event is due.
    pub events: bool,
    /// A lease has run out.
    pub expiries: bool,
}

/// Which events to lock.
#[derive(Debug, Clone, Copy)]
pub struct DueEvents<'a> {
    /// Their source.
    pub source: &'a SourceName,
    /// Pending for events to hand out, processing for leases that have run out.
    pub status: EventStatus,
    /// The latest due time.
    pub now: Timestamp,
    /// The most events.
    pub limit: usize,
    /// Whether to take only recent events that were never tried, newest first, instead of those due longest.
    pub untried: bool,
}
