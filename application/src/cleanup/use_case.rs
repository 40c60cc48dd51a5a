//! One run of cleanup.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use hookproof_domain::{
    clock::{Clock, Timestamp},
    gateway::WebhookPolicyGateway,
    retention::{CleanupLock, Expiring, Position, RetentionPolicy, RetentionRepository, Swept},
    store::{StoreError, Transactions},
};
use strum::VariantArray;

use super::{CleanupCounts, CleanupError, CleanupOutcome, pace::Pace};
use crate::transact::transact;

/// Deletes the nonces, receipts and completed events that are past their retention.
///
/// Each batch is a transaction of its own, so a run may be dropped at any point, and a second run changes nothing.
pub struct CleanupWebhookNoncesUseCase<Tx> {
    /// Opens the transaction of each batch.
    pub transactions: Arc<dyn Transactions<Tx>>,
    /// Deletes the batches.
    pub repository: Arc<dyn RetentionRepository<Tx>>,
    /// Keeps other runs out.
    pub lock: Arc<dyn CleanupLock>,
    /// Gives the nonce retention, afresh for each run.
    pub policy: Arc<dyn WebhookPolicyGateway>,
    /// Tells what has expired.
    pub clock: Arc<dyn Clock>,
    /// How long a receipt is kept.
    pub receipt_retention: Duration,
    /// How long the body of a completed event is kept.
    pub event_retention: Duration,
}

impl<Tx: Clone + Send + Sync> CleanupWebhookNoncesUseCase<Tx> {
    /// Runs until nothing expired is left, unless another run is under way.
    pub async fn execute(&self) -> Result<CleanupOutcome, CleanupError> {
        self.execute_if(|_| true).await
    }

    /// The same, if `is_due` says so, given when the last run that finished had begun.
    ///
    /// It is asked under the lock, so of several instances that wake for one scheduled time only one runs.
    pub async fn execute_if(
        &self,
        is_due: impl FnOnce(Option<Timestamp>) -> bool,
    ) -> Result<CleanupOutcome, CleanupError> {
        let Some(lock) = self.lock.try_acquire().await? else { return Ok(CleanupOutcome::Busy) };
        let outcome = match self.repository.last_success().await.map(is_due) {
            Ok(true) => self.run().await.map(CleanupOutcome::Done),
            Ok(false) => Ok(CleanupOutcome::NotDue),
            Err(error) => Err(error.into()),
        };
        lock.release().await;
        outcome
    }

    async fn run(&self) -> Result<CleanupCounts, CleanupError> {
        let (now, started) = (self.clock.now(), Instant::now());
        let nonces = self.policy.nonce_retention().await?;
        let policy = RetentionPolicy { nonces, receipts: self.receipt_retention, events: self.event_retention };
        let mut counts = CleanupCounts::default();
        let mut pace = Pace::new(self.repository.newest_receipt().await?);
        for &kind in Expiring::VARIANTS {
            *counts.of(kind) = self.delete_all(kind, policy.cutoff(kind, now), &mut pace).await?;
        }
        self.repository.record_success(now).await?;
        let CleanupCounts { nonces, receipts, receipt_tallies, event_bodies, events, kept_rejections } = counts;
        let seconds = started.elapsed().as_secs_f64();
        tracing::info!(
            nonces,
            receipts,
            receipt_tallies,
            event_bodies,
            events,
            kept_rejections,
            seconds,
            "cleanup finished"
        );
        Ok(counts)
    }

    async fn delete_all(&self, kind: Expiring, cutoff: Timestamp, pace: &mut Pace) -> Result<u64, StoreError> {
        let (mut deleted, mut position) = (0, Position::default());
        loop {
            let started = Instant::now();
            let swept = self.delete_batch(kind, cutoff, &position).await?;
            let took = started.elapsed();
            deleted += swept.deleted;
            let Some(next) = swept.next else { return Ok(deleted) };
            position = next;
            tokio::time::sleep(pace.rest(took, self.repository.newest_receipt().await?, Instant::now())).await;
        }
    }

    async fn delete_batch(&self, kind: Expiring, cutoff: Timestamp, after: &Position) -> Result<Swept, StoreError> {
        let sweep = |transaction| async move { self.repository.sweep(&transaction, kind, cutoff, after).await };
        transact(&*self.transactions, sweep).await
    }
}
