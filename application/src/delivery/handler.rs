//! Running a host's handlers, whose writes commit with the event's completion.

use std::{collections::HashMap, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use async_trait::async_trait;
use futures_util::{FutureExt, future::BoxFuture};
use hookproof_domain::{
    queue::{Delivery, Ending, Fault, Lease},
    store::{Lane, StoreError},
};
use tracing::Instrument;

use super::{claim::Claimed, consumer::Consumer, queue::Queue};

/// Handles an event in the transaction that it is lent. Its error is how the attempt ends.
pub type Handler<Tx> = Box<dyn Fn(Tx, Delivery) -> BoxFuture<'static, Result<(), Ending>> + Send + Sync>;

/// A source's handlers by event type. The one under `None` takes every other event.
pub type Handlers<Tx> = HashMap<Option<String>, Handler<Tx>>;

/// Gives each event of a source to its handler.
pub struct HandlerRunner<Tx> {
    /// The queue.
    pub queue: Arc<Queue<Tx>>,
    /// The source's handlers.
    pub handlers: Handlers<Tx>,
    /// How long a handler may take.
    pub time_limit: Duration,
}

/// Runs a handler, and turns a panic or an overrun into a failure. A panic's message may quote the payload, so it is
/// not kept.
pub async fn guarded<T, Handled>(time_limit: Duration, handler: impl FnOnce() -> Handled) -> Result<T, Ending>
where
    Handled: Future<Output = Result<T, Ending>>,
{
    let failed = |code, message: &str| Err(Ending::Failed(Fault::new(code, message), None));
    match tokio::time::timeout(time_limit, AssertUnwindSafe(async { handler().await }).catch_unwind()).await {
        Ok(Ok(result)) => result,
        Ok(Err(_)) => failed("panic", "the handler panicked"),
        Err(_) => failed("timeout", &format!("the handler took over {}", humantime::format_duration(time_limit))),
    }
}

impl<Tx: Clone + Send + Sync> HandlerRunner<Tx> {
    /// Commits the handler's writes with the completion, or neither if the lease is no longer held.
    async fn complete(&self, transaction: &Tx, lease: Lease) -> Result<(), StoreError> {
        let transactions = &self.queue.parts.transactions;
        let ended = self.queue.end_in(transaction, &[(lease, Ending::Completed)]).await?;
        if ended.stale.is_empty() {
            transactions.commit(transaction.clone()).await?;
            self.queue.report(&ended);
        } else {
            transactions.rollback(transaction.clone()).await;
        }
        Ok(())
    }
}

#[async_trait]
impl<Tx: Clone + Send + Sync> Consumer for HandlerRunner<Tx> {
    async fn consume(&self, Claimed { lease, delivery, .. }: Claimed) -> Option<Ending> {
        let Some(handler) = self.handlers.get(&delivery.event_type).or_else(|| self.handlers.get(&None)) else {
            // It is retried, since the next release, or an instance that already runs it, may have the handler.
            return Some(Ending::Failed(Fault::new("no_handler", "no handler takes this type of event"), None));
        };
        let span = tracing::info_span!("handler", source = delivery.source, id = %lease.event, attempt = lease.attempt);
        let transactions = &self.queue.parts.transactions;
        let transaction = transactions.begin(Lane::Work);
        let lent = transaction.clone();
        let ending = match guarded(self.time_limit, || handler(lent, delivery)).instrument(span).await {
            Err(ending) => ending,
            Ok(()) => match self.complete(&transaction, lease).await {
                Ok(()) => return None,
                // If the commit went through after all, the lease is stale and this changes nothing.
                Err(error) => Ending::Failed(Fault::new("database", &error.message), None),
            },
        };
        transactions.rollback(transaction).await;
        Some(ending)
    }
}
