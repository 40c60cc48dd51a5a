//! Claiming events and ending their leases, each a batch in one transaction.

use std::{collections::HashMap, sync::Arc, time::Duration};

use hookproof_domain::{
    clock::{Clock, Timestamp},
    event::EventStatus,
    id::Id,
    queue::{Attempt, Delivery, Ending, EventQueue, Lease, QueuedEvent, Selection},
    retry::RetryPolicy,
    source::{Source, Sources},
    store::{StoreError, Transactions},
};

use super::log::AttemptLog;
use crate::{arrivals::Arrivals, telemetry::Telemetry, transact::transact};

/// The queue that every consumer works through.
pub struct Queue<Tx> {
    pub(super) parts: QueueParts<Tx>,
    pub(super) log: AttemptLog,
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

/// What a consumer asks for.
#[derive(Debug, Clone, Copy)]
pub struct Claim {
    /// The most events.
    pub limit: usize,
    /// How long they are leased for.
    pub lease: Duration,
    /// Whether to take the events that became due last, instead of first.
    pub newest_first: bool,
}

/// An event and the lease on it.
#[derive(Debug)]
pub struct Claimed {
    /// Ends the attempt.
    pub lease: Lease,
    /// When the lease runs out.
    pub until: Timestamp,
    /// Whether the event may have crashed a consumer. If so, it is the only one of its claim.
    pub alone: bool,
    /// The event.
    pub delivery: Delivery,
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
/// The most bytes of bodies and headers in one claim. A larger event comes alone.
const CLAIM_BYTES: usize = 8 << 20;
const EXPIRIES_AT_ONCE: usize = 1000;

impl<Tx: Clone + Send + Sync> Queue<Tx> {
    /// The queue over these parts.
    pub fn new(parts: QueueParts<Tx>) -> Self {
        Self { log: AttemptLog::new(parts.telemetry.clone()), parts }
    }

    /// Leases events that are due, after taking back those whose leases have run out. It does not wait for any.
    pub async fn claim(&self, source: &Source, claim: Claim) -> Result<Vec<Claimed>, StoreError> {
        if !self.take_back_expired(source).await? {
            return Ok(Vec::new());
        }
        loop {
            if let Some(claimed) = self.transact(|transaction| self.lease(transaction, source, claim)).await? {
                return Ok(claimed);
            }
        }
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
        let (now, fallback) = (self.parts.clock.now(), RetryPolicy::default());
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

    /// Returns `None` if all that it found was erased, so that there may be more behind it.
    async fn lease(&self, transaction: Tx, source: &Source, claim: Claim) -> Result<Option<Vec<Claimed>>, StoreError> {
        let (QueueParts { events, clock, .. }, Claim { limit, newest_first, .. }) = (&self.parts, claim);
        let selection =
            Selection { source: &source.name, status: EventStatus::Pending, now: clock.now(), limit, newest_first };
        let mut batch = events.lock_due(&transaction, selection).await?;
        let Some(first) = batch.first() else { return Ok(Some(Vec::new())) };

        let (alone, mut bytes) = (first.must_run_alone(&source.retry), first.bytes);
        let joins = |next: &&QueuedEvent| {
            bytes += next.bytes;
            !alone && bytes <= CLAIM_BYTES && !next.must_run_alone(&source.retry)
        };
        batch.truncate(1 + batch[1..].iter().take_while(joins).count());

        let ids: Vec<_> = batch.iter().map(|queued| queued.event.id).collect();
        let (mut contents, now) = (events.contents(&transaction, &ids).await?, clock.now());
        let mut claimed = Vec::with_capacity(batch.len());
        for queued in &mut batch {
            match contents.remove(&queued.event.id).filter(|_| queued.event.erased_at.is_none()) {
                Some(content) => {
                    let lease = queued.lease(now, claim.lease);
                    let delivery = Delivery::new(queued.event.clone(), content);
                    claimed.push(Claimed { lease, until: now + claim.lease, alone, delivery });
                }
                None => queued.withdraw(),
            }
        }
        events.save(&transaction, &batch, &[]).await?;
        Ok((!claimed.is_empty()).then_some(claimed))
    }

    async fn expire(&self, transaction: Tx, source: &Source) -> Result<Ended, StoreError> {
        let (now, status, limit) = (self.parts.clock.now(), EventStatus::Processing, EXPIRIES_AT_ONCE);
        let selection = Selection { source: &source.name, status, now, limit, newest_first: false };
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

    async fn transact<T, Work>(&self, work: impl Fn(Tx) -> Work) -> Result<T, StoreError>
    where
        Work: Future<Output = Result<T, StoreError>>,
    {
        transact(&*self.parts.transactions, work).await.inspect_err(|error| self.log.store_failed(error))
    }
}
