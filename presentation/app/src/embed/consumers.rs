//! Which consumer each source has.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use hookproof_application::delivery::{
    Consumer, Forwarder, Handler, HandlerRunner, Handlers, PullEventsUseCase, Queue, QueueParts, Worker,
};
use hookproof_domain::source::SourceName;
use hookproof_infrastructure::{database::Transaction, forward::HttpDestination, queue::SqlEventQueue};
use sea_orm::DbBackend;
use tokio_util::sync::CancellationToken;

use super::Error;
use crate::services::Services;

/// The handlers that a host has registered, and their limits.
pub(super) struct Registered {
    pub(super) handlers: Vec<(String, Option<String>, Handler<Transaction>)>,
    pub(super) time_limit: Duration,
    pub(super) concurrency: Option<usize>,
}

/// A worker for each source that is handled or forwarded, and pull for the others.
pub(super) struct Consumers {
    pub(super) workers: Vec<Arc<Worker<Transaction>>>,
    pub(super) pull: Arc<PullEventsUseCase<Transaction>>,
}

const USUAL_CONCURRENCY: usize = 8;
const LONGEST_TIME_LIMIT: Duration = Duration::from_hours(12);

impl Default for Registered {
    fn default() -> Self {
        Self { handlers: Vec::new(), time_limit: Duration::from_secs(30), concurrency: None }
    }
}

impl Consumers {
    pub(super) fn wire(services: &Services, registered: Registered, stop: CancellationToken) -> Result<Self, Error> {
        let Services { settings, database, gateways, .. } = services;
        let Registered { handlers, time_limit, concurrency } = registered;
        // More handlers than can write at once would spend their time limit waiting for a connection.
        let writers = if database.backend() == DbBackend::Sqlite { 1 } else { database.work_connections() };
        let concurrency = concurrency.unwrap_or(USUAL_CONCURRENCY.min(writers));
        if concurrency == 0 {
            return Err(Error::Consumer("the handlers' concurrency must be at least 1".into()));
        }
        if time_limit.is_zero() || time_limit > LONGEST_TIME_LIMIT {
            return Err(Error::Consumer("the handlers' time limit must be above zero, and at most 12 hours".into()));
        }
        let queue = Arc::new(Queue::new(QueueParts {
            sources: settings.sources.clone(),
            transactions: Arc::new(database.clone()),
            events: Arc::new(SqlEventQueue::new(database.clone())),
            clock: gateways.clock.clone(),
            arrivals: services.arrivals.clone(),
            telemetry: services.telemetry.clone(),
        }));

        let mut handlers = by_source(services, handlers)?;
        let mut workers = Vec::new();
        let mut taken = BTreeMap::new();
        for source in settings.sources.iter() {
            let mut add = |what, consumer: Arc<dyn Consumer>, concurrency, time_limit| {
                let queue = queue.clone();
                let source = source.clone();
                taken.insert(source.name.clone(), what);
                workers.push(Arc::new(Worker { queue, source, consumer, concurrency, time_limit }));
            };
            if let Some(forward) = settings.forwards.get(&source.name) {
                let destination = Arc::new(HttpDestination::new(forward)?);
                let forwarder = Forwarder::new(destination, gateways.clock.clone());
                add("its forward URL", Arc::new(forwarder), forward.concurrency, forward.timeout);
            } else if let Some(handlers) = handlers.remove(&source.name) {
                let runner = HandlerRunner { queue: queue.clone(), handlers, time_limit };
                add("a handler", Arc::new(runner), concurrency, time_limit);
            }
        }
        Ok(Self { workers, pull: Arc::new(PullEventsUseCase { queue, taken, stop }) })
    }
}

/// Why a forwarded source cannot have a handler, if this is one.
pub(super) fn forwarded(services: &Services, source: &SourceName) -> Option<String> {
    services.settings.forwards.contains_key(source).then(|| {
        format!("sources.{source}.forward: a source has one consumer; remove either this table or the handler")
    })
}

fn by_source(
    services: &Services,
    handlers: Vec<(String, Option<String>, Handler<Transaction>)>,
) -> Result<BTreeMap<SourceName, Handlers<Transaction>>, Error> {
    let mut sources = BTreeMap::<_, Handlers<_>>::new();
    for (source, event_type, handler) in handlers {
        let source = &services.settings.source(&source)?.name;
        if let Some(refusal) = forwarded(services, source) {
            return Err(Error::Consumer(refusal));
        }
        if sources.entry(source.clone()).or_default().insert(event_type.clone(), handler).is_some() {
            let events = event_type.map_or("any type".into(), |name| format!("the type `{name}`"));
            return Err(Error::Consumer(format!("the source `{source}` has two handlers for {events}")));
        }
    }
    Ok(sources)
}
