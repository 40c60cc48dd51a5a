//! The one poll of an instance, whatever the number of its sources and consumers.

use std::{sync::Arc, time::Duration};

use hookproof_domain::{
    queue::{Due, QueueName},
    store::StoreError,
};
use tokio::time::sleep;

use super::queue::Queue;

/// How soon consumers hear of events that other instances stored, and of retries that have become due.
pub(super) const POLL: Duration = Duration::from_millis(250);
pub(super) const AFTER_A_FAILURE: Duration = Duration::from_secs(1);

impl<Tx: Clone + Send + Sync> Queue<Tx> {
    /// Keeps waking the consumers that have work, and taking back the leases that have run out. It never returns.
    pub async fn dispatch(self: Arc<Self>) {
        loop {
            let Ok(queues) = self.with_work(None).await else {
                sleep(AFTER_A_FAILURE).await;
                continue;
            };
            queues.iter().for_each(|queue| self.parts.arrivals.wake(queue));
            sleep(POLL).await;
        }
    }

    /// Takes back the leases that have run out, in all queues or just one, and returns those that may have work now.
    pub(super) async fn with_work(&self, only: Option<&QueueName>) -> Result<Vec<QueueName>, StoreError> {
        let due = self.parts.store.queue.due(only, self.parts.clock.now()).await;
        let mut queues = Vec::new();
        for due in due.inspect_err(|error| self.log.store_failed(error))? {
            match due {
                Due::Deliveries(queue) => queues.push(queue),
                Due::Expiries(queue) => {
                    self.take_back_expired(&queue).await?;
                    queues.push(queue);
                }
            }
        }
        Ok(queues)
    }
}
