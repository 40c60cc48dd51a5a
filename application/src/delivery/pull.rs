//! Handing events to whoever asks for them.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use hookproof_domain::{
    queue::{Ending, Fault, Lease},
    source::SourceName,
    store::StoreError,
};
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::CancellationToken;

use super::{
    claim::{Claim, Claimed},
    queue::{POLL, Queue},
};

/// What a pull consumer can do.
#[async_trait]
pub trait Pull: Send + Sync {
    /// Leases events, waiting up to `wait` for the first. It stops waiting when the instance stops.
    async fn claim(&self, source: &str, claim: Claim, wait: Duration) -> Result<Vec<Claimed>, PullError>;

    /// Completes events, and returns the leases that were no longer held.
    async fn ack(&self, leases: Vec<Lease>) -> Result<Vec<Lease>, StoreError>;

    /// Fails attempts, and returns the leases that were no longer held. `wait` replaces the source's next delay.
    async fn nack(
        &self,
        leases: Vec<Lease>,
        error: Option<&str>,
        wait: Option<Duration>,
    ) -> Result<Vec<Lease>, StoreError>;
}

/// Why nothing can be claimed.
#[derive(Debug, thiserror::Error)]
pub enum PullError {
    /// No source has the name.
    #[error("no source has this name")]
    UnknownSource,
    /// The source's events go elsewhere.
    #[error("this source's events go to {0}, and a source has one consumer")]
    Taken(&'static str),
    /// The store failed.
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Serves pull consumers, for the sources that have no other.
pub struct PullEventsUseCase<Tx> {
    /// The queue.
    pub queue: Arc<Queue<Tx>>,
    /// The sources that have another consumer, and what that is, in words.
    pub taken: BTreeMap<SourceName, &'static str>,
    /// Ends long polls.
    pub stop: CancellationToken,
}

const EXPIRIES_EVERY: Duration = Duration::from_secs(2);

impl<Tx: Clone + Send + Sync> PullEventsUseCase<Tx> {
    /// Takes back leases that have run out until the instance stops, so that they end even if nobody claims again.
    pub async fn watch_leases(self: Arc<Self>) {
        let watching = async {
            loop {
                sleep(EXPIRIES_EVERY).await;
                for source in self.queue.parts.sources.iter().filter(|source| !self.taken.contains_key(&source.name)) {
                    // The queue has logged the failure, and the other sources would meet it too.
                    if self.queue.take_back_expired(source).await.is_err() {
                        break;
                    }
                }
            }
        };
        self.stop.run_until_cancelled(watching).await;
    }

    async fn end(&self, mut leases: Vec<Lease>, ending: Ending) -> Result<Vec<Lease>, StoreError> {
        // A lease that is named twice must not be called stale for that.
        leases.sort_unstable();
        leases.dedup();
        self.queue.end(&leases.into_iter().map(|lease| (lease, ending.clone())).collect::<Vec<_>>()).await
    }
}

#[async_trait]
impl<Tx: Clone + Send + Sync> Pull for PullEventsUseCase<Tx> {
    async fn claim(&self, source: &str, claim: Claim, wait: Duration) -> Result<Vec<Claimed>, PullError> {
        let parts = &self.queue.parts;
        let mut arrivals = parts.arrivals.watch(source).ok_or(PullError::UnknownSource)?;
        let source = parts.sources.get(source).ok_or(PullError::UnknownSource)?;
        if let Some(consumer) = self.taken.get(&source.name) {
            return Err(PullError::Taken(consumer));
        }
        let deadline = Instant::now() + wait;
        while !self.stop.is_cancelled() {
            let claimed = self.queue.claim(source, claim).await?;
            if !claimed.is_empty() || Instant::now() >= deadline {
                return Ok(claimed);
            }
            let next_look = deadline.min(Instant::now() + POLL);
            self.stop.run_until_cancelled(timeout_at(next_look, arrivals.changed())).await;
        }
        Ok(Vec::new())
    }

    async fn ack(&self, leases: Vec<Lease>) -> Result<Vec<Lease>, StoreError> {
        self.end(leases, Ending::Completed).await
    }

    async fn nack(
        &self,
        leases: Vec<Lease>,
        error: Option<&str>,
        wait: Option<Duration>,
    ) -> Result<Vec<Lease>, StoreError> {
        self.end(leases, Ending::Failed(Fault::new(Fault::NACK, error.unwrap_or("the consumer gave no reason")), wait))
            .await
    }
}
