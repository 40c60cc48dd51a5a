//! The queues, and what they work with.

use std::sync::Arc;

use hookproof_domain::{
    clock::Clock,
    queue::{Lease, QueueName, Queued},
    retry::RetryPolicy,
    source::Sources,
    store::{StoreError, Transactions},
};

use super::{log::AttemptLog, store::DeliveryStore};
use crate::{arrivals::Arrivals, telemetry::Telemetry, transact::transact};

/// The queues that all consumers work through.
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
    /// The stored deliveries.
    pub store: Arc<DeliveryStore<Tx>>,
    /// Tells the time.
    pub clock: Arc<dyn Clock>,
    /// Wakes this instance's consumers.
    pub arrivals: Arrivals,
    /// Is told of every attempt.
    pub telemetry: Telemetry,
}

/// A lease, and its delivery as the claim left it.
#[derive(Debug)]
pub struct Leased {
    /// Ends the attempt.
    pub lease: Lease,
    pub(super) queued: Queued,
}

impl<Tx: Clone + Send + Sync> Queue<Tx> {
    /// The queues over these parts.
    pub fn new(parts: QueueParts<Tx>) -> Self {
        Self { log: AttemptLog::new(parts.telemetry.clone()), parts }
    }

    pub(super) async fn transact<T, Work>(&self, work: impl Fn(Tx) -> Work) -> Result<T, StoreError>
    where
        Work: Future<Output = Result<T, StoreError>>,
    {
        transact(&*self.parts.transactions, work).await.inspect_err(|error| self.log.store_failed(error))
    }

    /// A consumer that this instance does not know gets the default.
    pub(super) fn retry_policy(&self, queue: &QueueName) -> RetryPolicy {
        let consumer = self.parts.sources.consumer(queue.source.as_str(), queue.consumer.as_str());
        consumer.map_or_else(RetryPolicy::default, |consumer| consumer.retry.clone())
    }
}
