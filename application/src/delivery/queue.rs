//! The queue, and how leases end: each batch in one transaction.

use std::{collections::HashMap, sync::Arc, time::Duration};

use hookproof_domain::{
    clock::{Clock, Timestamp},
    event::EventStatus,
    id::Id,
    queue::{Attempt, DueEvents, Ending, EventQueue, Lease, QueuedEvent},
    retry::RetryPolicy,
    source::{Source, Sources},
    store::{StoreError, Transactions},
};

use super::log::AttemptLog;
use crate::{arrivals::Arrivals, telemetry::Telemetry, transact::transact};

/// The queue that every consumer works through.
pub struct Queue<Tx> {
    pub(super) parts: QueueParts<Tx>,
    log: AttemptLog,
}

/// What a [`Queue`] works with.
pub struct QueueParts<Tx> {
    /// The configured sources.
    pub sources: Sources,
    /// Opens and ends transactions.
    pub transactions: Arc<dyn Transactions<Tx>>,
    /// The stored queue.
    pub events: Arc<dyn EventQueue<Tx>>,
    /// Tells the time.
    pub clock: Arc<dyn Clock>,
    /// Tells of this instance's new events.
    pub arrivals: Arrivals,
    /// Is told of every attempt.
    pub telemetry: Telemetry,
}

/// Leases that were ended in a transaction, to be reported once it commits.
pub(super) struct Ended {
    events: Vec<QueuedEvent>,
    /// Each with its event's index, and the time at which that had become due.
    attempts: Vec<(usize, Attempt, Option<Timestamp>)>,
    pub(super) stale: Vec<Lease>,
}

/// How soon an idle consumer sees events that other instances stored, and retries that have become due.
pub(super) const POLL: Duration = Duration::from_millis(250);
const EXPIRIES_AT_ONCE: usize = 1000;

impl<Tx: Clone + Send + Sync> Queue<Tx> {
    /// The queue over these parts.
    pub fn new(parts: QueueParts<Tx>) -> Self {
        Self { log: AttemptLog::new(parts.telemetry.clone()), parts }
    }

    /// Ends leases, and returns those that were no longer held, whose events are left as they are.
    pub async fn end(&self, endings: &[(Lease, Ending)]) -> Result<Vec<Lease>, StoreError> {
        let ended = self.transact(|transaction| async move { self.end_in(&transaction, endings).await }).await?;
        self.report(&ended);
        Ok(ended.stale)
    }

    /// Records each lease that has run out as a failed attempt. Returns whether events may now be due.
    pub(super) async fn take_back_expired(&self, source: &Source) -> Result<bool, StoreError> {
        let QueueParts { events, clock, .. } = &self.parts;
        let due = events.due(&source.name, clock.now()).await.inspect_err(|error| self.log.store_failed(error))?;
        let mut more = due.expiries;
        while more {
            let ended = self.transact(|transaction| self.expire(transaction, source)).await?;
            self.report(&ended);
            more = ended.events.len() == EXPIRIES_AT_ONCE;
        }
        Ok(due.events || due.expiries)
    }

    /// Ends leases in the caller's transaction.
    pub(super) async fn end_in(&self, transaction: &Tx, endings: &[(Lease, Ending)]) -> Result<Ended, StoreError> {
        let ids: Vec<_> = endings.iter().map(|(lease, _)| lease.event).collect();
        let locked = self.parts.events.lock(transaction, &ids).await?;
        let mut locked: HashMap<Id, _> = locked.into_iter().map(|queued| (queued.event.id, queued)).collect();
        // The time is read under the locks: waiting for them may have outlasted a lease.
        let now = self.parts.clock.now();
        let fallback = RetryPolicy::default();
        let mut ended = Ended { events: Vec::with_capacity(ids.len()), attempts: Vec::new(), stale: Vec::new() };
        for (lease, ending) in endings {
            let held = locked.get(&lease.event).is_some_and(|queued| queued.is_held(lease, now));
            let Some(mut queued) = held.then(|| locked.remove(&lease.event)).flatten() else {
                ended.stale.push(*lease);
                continue;
            };
            let retry = self.parts.sources.get(&queued.event.source).map_or(&fallback, |source| &source.retry);
            let attempt = queued.end(lease, ending, retry, now);
            ended.attempts.extend(attempt.map(|attempt| (ended.events.len(), attempt, Some(lease.due_at))));
            ended.events.push(queued);
        }
        self.save(transaction, ended).await
    }

    pub(super) fn report(&self, ended: &Ended) {
        for (index, attempt, due_at) in &ended.attempts {
            self.log.ended(&ended.events[*index].event, attempt, *due_at);
        }
    }

    async fn expire(&self, transaction: Tx, source: &Source) -> Result<Ended, StoreError> {
        let now = self.parts.clock.now();
        let status = EventStatus::Processing;
        let selection = DueEvents { source: &source.name, status, now, limit: EXPIRIES_AT_ONCE, untried: false };
        let mut events = self.parts.events.lock_due(&transaction, selection).await?;
        let attempts = events.iter_mut().map(|queued| queued.expire(&source.retry, now));
        let attempts = attempts.enumerate().map(|(index, attempt)| (index, attempt, None)).collect();
        self.save(&transaction, Ended { events, attempts, stale: Vec::new() }).await
    }

    async fn save(&self, transaction: &Tx, ended: Ended) -> Result<Ended, StoreError> {
        let attempts: Vec<_> = ended.attempts.iter().map(|(_, attempt, _)| attempt.clone()).collect();
        self.parts.events.save(transaction, &ended.events, &attempts).await?;
        Ok(ended)
    }

    pub(super) async fn transact<T, Work>(&self, work: impl Fn(Tx) -> Work) -> Result<T, StoreError>
    where
        Work: Future<Output = Result<T, StoreError>>,
    {
        transact(&*self.parts.transactions, work).await.inspect_err(|error| self.log.store_failed(error))
    }
}
