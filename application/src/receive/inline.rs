//! Receiving a webhook and handling it in the same transaction.

use std::{net::IpAddr, slice, sync::Arc, time::Instant};

use hookproof_domain::{
    event::Event,
    receipt::Outcome,
    request::WebhookRequest,
    source::Source,
    store::{Failure, StoreError},
    verification::VerifiedWebhook,
};
use tokio::time::timeout_at;

use super::{
    Answer, Entry, ReceiveWebhookUseCase, Reception, entry::ANSWER_WITHIN, log::Attempted, recorder::new_event,
};

impl<Tx: Clone + Send + Sync + 'static> ReceiveWebhookUseCase<Tx> {
    /// Verifies a request and, if its event is new, lends the transaction to `handler`, whose writes then commit
    /// together with the nonce, the receipt and the completed event. Returns the handler's value if they did.
    ///
    /// A handler that fails gives the detail for a `HANDLER_FAILED` receipt, and all else is rolled back. The caller
    /// bounds the handler's time and catches its panics. The work goes on if the caller leaves.
    pub async fn receive_inline<T, Handled>(
        self: &Arc<Self>,
        source: &Source,
        request: WebhookRequest,
        client_ip: Option<IpAddr>,
        handler: impl FnOnce(Tx, Event, VerifiedWebhook) -> Handled + Send + 'static,
    ) -> (Answer, Option<T>)
    where
        T: Send + 'static,
        Handled: Future<Output = Result<T, String>> + Send,
    {
        let entry = match self.examine(source, request, client_ip).await {
            Ok(entry) if entry.webhook.is_some() => entry,
            Ok(entry) => return (self.record(entry).await, None),
            Err(answer) => return (answer, None),
        };
        let (request, this) = (Attempted::from(&entry), self.clone());
        let task = self.inline_tasks.spawn_on(async move { this.handle(entry, handler).await }, &self.runtime);
        let (cause, code) = match task.await {
            Ok(Ok(handled)) => return handled,
            Ok(Err(error)) => (error.message, error.code),
            Err(_) => ("the inline call was cut off".into(), None),
        };
        (self.writer.log.unavailable(&request, &cause, code.as_deref()), None)
    }

    async fn handle<T, Handled: Future<Output = Result<T, String>>>(
        &self,
        mut entry: Entry,
        handler: impl FnOnce(Tx, Event, VerifiedWebhook) -> Handled,
    ) -> Result<(Answer, Option<T>), StoreError> {
        let late = |_| StoreError::new(Failure::Unavailable, "the database did not answer in time");
        let (transactions, now) = (&self.writer.parts.transactions, Some(entry.receipt.received_at));
        let deadline = entry.started + ANSWER_WITHIN;
        let staging = self.writer.stage(slice::from_mut(&mut entry), now);
        let transaction = timeout_at(deadline.into(), staging).await.map_err(late)??;

        let (handler_started, mut value) = (Instant::now(), None);
        if let Some((event, webhook)) = new_event(&entry, now).map(|new| (new.to_event(), new.webhook.clone())) {
            match handler(transaction.clone(), event, webhook).await {
                Ok(handled) => value = Some(handled),
                Err(detail) => {
                    _ = tokio::time::timeout(ANSWER_WITHIN, transactions.rollback(transaction)).await;
                    (entry.webhook, entry.started) = (None, Instant::now());
                    entry.conclude(Outcome::HandlerFailed, Some(&detail), Reception::Unavailable);
                    return Ok((self.record(entry).await, None));
                }
            }
        }
        let deadline = deadline + handler_started.elapsed();
        timeout_at(deadline.into(), transactions.commit(transaction)).await.map_err(late)??;
        self.writer.log.recorded(&entry);
        Ok((entry.into_answer(), value))
    }
}
