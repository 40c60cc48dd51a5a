//! Receiving a webhook: verify it, write its receipt and its event, and only then answer.

mod answer;
mod entry;
mod flood;
mod groups;
mod inline;
mod line;
mod log;
mod recorder;
mod writer;

use std::{net::IpAddr, sync::Arc, time::Instant};

use hookproof_domain::{
    clock::Clock,
    id::Id,
    request::WebhookRequest,
    source::{Source, Sources},
    store::Transactions,
};
use tokio::runtime::Handle;
use tokio_util::task::TaskTracker;

pub use self::{
    answer::{Answer, Reception, Refusal},
    entry::Entry,
    flood::FloodLimit,
    recorder::Recorder,
};
use self::{
    flood::FloodGate,
    groups::Groups,
    log::{Attempted, RequestLog},
    writer::Writer,
};
use crate::{arrivals::Arrivals, readiness::Readiness, telemetry::Telemetry};

/// Receives webhooks. Requests that wait together share one transaction, and each is answered after its commit.
pub struct ReceiveWebhookUseCase<Tx> {
    writer: Arc<Writer<Tx>>,
    groups: Groups,
    runtime: Handle,
    inline_tasks: TaskTracker,
}

/// What [`ReceiveWebhookUseCase`] works with.
pub struct ReceiveParts<Tx> {
    /// The configured sources.
    pub sources: Sources,
    /// Opens and ends transactions.
    pub transactions: Arc<dyn Transactions<Tx>>,
    /// Whether the store can work on one transaction while it commits another.
    pub overlap_writes: bool,
    /// Verifies and writes.
    pub recorder: Arc<Recorder<Tx>>,
    /// Tells the time.
    pub clock: Arc<dyn Clock>,
    /// When receipts start to be shared.
    pub flood: FloodLimit,
    /// Is told of new events.
    pub arrivals: Arrivals,
    /// Is told whether the store takes writes.
    pub readiness: Arc<Readiness>,
    /// Is told of every request.
    pub telemetry: Telemetry,
}

impl<Tx: Clone + Send + Sync + 'static> ReceiveWebhookUseCase<Tx> {
    /// Starts the writer on the current runtime, which must outlive the HTTP workers. It ends with this value.
    pub fn start(parts: ReceiveParts<Tx>) -> Self {
        let (flood, log) = (FloodGate::new(&parts.sources, parts.flood), RequestLog::new(parts.telemetry.clone()));
        let writer = Arc::new(Writer { parts, flood, log });
        Self {
            groups: Groups::start(writer.clone()),
            writer,
            runtime: Handle::current(),
            inline_tasks: TaskTracker::new(),
        }
    }

    /// The source of this name.
    pub fn source(&self, name: &str) -> Option<&Arc<Source>> {
        self.writer.parts.sources.get(name)
    }

    /// Verifies a request and queues its event. Once verification has run, the write goes on if the caller leaves.
    pub async fn receive(&self, source: &Source, request: WebhookRequest, client_ip: Option<IpAddr>) -> Answer {
        match self.examine(source, request, client_ip).await {
            Ok(entry) => self.record(entry).await,
            Err(answer) => answer,
        }
    }

    /// Writes the receipt of a request that was turned away before verification.
    pub async fn refuse(&self, source: &str, refusal: Refusal, client_ip: Option<IpAddr>) -> Answer {
        self.record(Entry::refused(source, refusal, client_ip, self.writer.parts.clock.now())).await
    }

    /// As [`Self::refuse`], when nobody is left to answer.
    pub fn refuse_unanswered(&self, source: &str, refusal: Refusal, client_ip: Option<IpAddr>) {
        self.groups.enqueue(Entry::refused(source, refusal, client_ip, self.writer.parts.clock.now()));
    }

    /// Logs and counts a request for which the service has no room. It gets no receipt.
    pub fn shed(&self, source: &Source, cause: &str) -> Answer {
        let request_id = Id::new(self.writer.parts.clock.now());
        let request = Attempted { request_id, source: source.name.to_string(), started: Instant::now() };
        self.writer.log.unavailable(&request, cause, None)
    }

    /// Waits until every request taken so far is written or given up, also those whose senders have left.
    pub async fn drain(&self) {
        self.inline_tasks.close();
        self.inline_tasks.wait().await;
        self.groups.drain().await;
    }

    async fn examine(&self, source: &Source, request: WebhookRequest, ip: Option<IpAddr>) -> Result<Entry, Answer> {
        let (started, parts) = (Instant::now(), &self.writer.parts);
        let now = parts.clock.now();
        match parts.recorder.verification.examine(source, &request, now).await {
            Ok(examination) => {
                let mut entry = Entry::examined(source, &request, examination, now);
                (entry.receipt.client_ip, entry.started) = (ip, started);
                Ok(entry)
            }
            Err(error) => Err(self.shed(source, &format!("a gateway failed: {error}"))),
        }
    }

    async fn record(&self, entry: Entry) -> Answer {
        self.groups.submit(entry, &self.writer.log).await
    }
}
