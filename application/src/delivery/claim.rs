//! Leasing a batch of events in one transaction.

use std::{collections::HashSet, time::Duration};

use hookproof_domain::{
    clock::Timestamp,
    event::EventStatus,
    id::Id,
    queue::{Delivery, DueEvents, Lease, QueuedEvent},
    source::Source,
    store::StoreError,
};

use super::queue::{Queue, QueueParts};

/// What a consumer asks for.
#[derive(Debug, Clone, Copy)]
pub struct Claim {
    /// The most events.
    pub limit: usize,
    /// How long they are leased for.
    pub lease: Duration,
    /// Whether to take only events that were never tried, newest first, instead of those that have been due longest.
    pub untried: bool,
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

/// The most bytes of bodies and headers in one claim. A larger event comes alone.
const CLAIM_BYTES: usize = 8 << 20;

impl<Tx: Clone + Send + Sync> Queue<Tx> {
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

    /// Returns `None` if all that it found was erased, so that there may be more behind it.
    async fn lease(&self, transaction: Tx, source: &Source, claim: Claim) -> Result<Option<Vec<Claimed>>, StoreError> {
        let QueueParts { events, clock, .. } = &self.parts;
        let Claim { limit, untried, .. } = claim;
        let selection =
            DueEvents { source: &source.name, status: EventStatus::Pending, now: clock.now(), limit, untried };
        let mut batch = events.lock_due(&transaction, selection).await?;
        if batch.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let loners = self.loners(&transaction, source, &batch).await?;
        batch.truncate(go_together(&batch, &loners));

        let ids: Vec<_> = batch.iter().map(|queued| queued.event.id).collect();
        let mut contents = events.contents(&transaction, &ids).await?;
        let now = clock.now();
        let mut claimed = Vec::with_capacity(batch.len());
        for queued in &mut batch {
            match contents.remove(&queued.event.id).filter(|_| queued.event.erased_at.is_none()) {
                Some(content) => {
                    let lease = queued.lease(now, claim.lease);
                    let alone = loners.contains(&lease.event);
                    let delivery = Delivery::new(queued.event.clone(), content);
                    claimed.push(Claimed { lease, until: now + claim.lease, alone, delivery });
                }
                None => queued.withdraw(),
            }
        }
        events.save(&transaction, &batch, &[]).await?;
        Ok((!claimed.is_empty()).then_some(claimed))
    }

    /// The events of the batch that must run alone. It costs no query unless one of them has failed before.
    async fn loners(
        &self,
        transaction: &Tx,
        source: &Source,
        batch: &[QueuedEvent],
    ) -> Result<HashSet<Id>, StoreError> {
        let failed = batch.iter().filter(|queued| queued.failures() > 0);
        let ids: Vec<_> = failed.clone().map(|queued| queued.event.id).collect();
        let latest = self.parts.events.latest_results(transaction, &ids).await?;
        let is_loner = |queued: &&QueuedEvent| {
            latest.get(&queued.event.id).is_some_and(|result| queued.must_run_alone(*result, &source.retry))
        };
        Ok(failed.filter(is_loner).map(|queued| queued.event.id).collect())
    }
}

/// How many events from the start of the batch make one claim: at least one.
fn go_together(batch: &[QueuedEvent], loners: &HashSet<Id>) -> usize {
    let mut bytes = 0;
    let joins = |next: &&QueuedEvent| {
        bytes += next.bytes;
        bytes <= CLAIM_BYTES && !loners.contains(&next.event.id)
    };
    batch.iter().take_while(joins).count().max(1)
}
