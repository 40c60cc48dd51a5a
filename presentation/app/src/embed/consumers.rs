//! Where each consumer's events go.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use hookproof_application::delivery::{Budget, Forwarder, HandlerRunner, Outlet, PullEventsUseCase, Worker};
use hookproof_domain::{consumer::ConsumerName, queue::QueueName, source::SourceName};
use hookproof_infrastructure::{database::Transaction, forward::HttpDestination, settings::Settings};
use sea_orm::DbBackend;
use tokio_util::sync::CancellationToken;

use super::{Error, Handlers};
use crate::services::Services;

/// The handlers that a host has registered, by source and consumer, and their limits.
pub(super) struct Registered {
    pub(super) handlers: BTreeMap<(String, String), Handlers>,
    pub(super) time_limit: Duration,
    pub(super) concurrency: Option<usize>,
}

/// A worker for each consumer that is handled or forwarded, and pull for the others.
pub(super) struct Consumers {
    pub(super) workers: Vec<Arc<Worker<Transaction>>>,
    pub(super) pull: Arc<PullEventsUseCase<Transaction>>,
}

const USUAL_CONCURRENCY: usize = 8;
const LONGEST_TIME_LIMIT: Duration = Duration::from_hours(12);

impl Default for Registered {
    fn default() -> Self {
        Self { handlers: BTreeMap::new(), time_limit: Duration::from_secs(30), concurrency: None }
    }
}

impl Consumers {
    pub(super) fn wire(services: &Services, registered: Registered, stop: CancellationToken) -> Result<Self, Error> {
        let Services { settings, database, gateways, queue, .. } = services;
        let Registered { handlers, time_limit, concurrency } = registered;
        // More handlers than can write at once would spend their time limit waiting for a connection.
        let writers = if database.backend() == DbBackend::Sqlite { 1 } else { database.work_connections() };
        let usual_concurrency = concurrency.unwrap_or(USUAL_CONCURRENCY.min(writers));
        if usual_concurrency == 0 || handlers.values().any(|own| own.concurrency == Some(0)) {
            return Err(Error::Consumer("the handlers' concurrency must be at least 1".into()));
        }
        if time_limit.is_zero() || time_limit > LONGEST_TIME_LIMIT {
            return Err(Error::Consumer("the handlers' time limit must be above zero, and at most 12 hours".into()));
        }

        let budget = Budget::default();
        let worker = |name: &QueueName, outlet: Arc<dyn Outlet>, concurrency, time_limit| Worker {
            queue: queue.clone(),
            name: name.clone(),
            outlet,
            budget: budget.clone(),
            concurrency,
            per_second: None,
            time_limit,
        };
        let mut workers = Vec::new();
        let mut taken = BTreeMap::new();
        for (name, forward) in &settings.forwards {
            let forwarder = Forwarder::new(Arc::new(HttpDestination::new(forward)?), gateways.clock.clone());
            let worker = worker(name, Arc::new(forwarder), forward.concurrency, forward.timeout);
            workers.push(Arc::new(Worker { per_second: forward.per_second, ..worker }));
            taken.insert(name.clone(), "its forward URL");
        }
        for ((source, consumer), handlers) in handlers {
            let name = handled_queue(settings, &source, &consumer)?;
            let concurrency = handlers.concurrency.unwrap_or(usual_concurrency);
            let handlers = handlers.checked().map_err(|problem| Error::Consumer(format!("{name} {problem}")))?;
            let runner = HandlerRunner { queue: queue.clone(), handlers, time_limit };
            workers.push(Arc::new(worker(&name, Arc::new(runner), concurrency, time_limit)));
            taken.insert(name, "a handler");
        }
        Ok(Self { workers, pull: Arc::new(PullEventsUseCase { queue: queue.clone(), taken, stop }) })
    }
}

/// The queue whose place an inline call takes.
pub(super) fn inline_queue(source: &SourceName) -> QueueName {
    QueueName::new(source, &ConsumerName::default())
}

/// Why a forwarded consumer cannot have a handler, if this is one.
pub(super) fn forwarded(settings: &Settings, queue: &QueueName) -> Option<String> {
    let key = &settings.forwards.get(queue)?.key;
    Some(format!("{key}: a consumer cannot have both this and a handler; remove one, or give each its own consumer"))
}

/// Consumers are named in the settings, since every instance and command that stores an event must know them all.
fn handled_queue(settings: &Settings, source: &str, consumer: &str) -> Result<QueueName, Error> {
    let source = settings.source(source)?;
    let Some(consumer) = source.consumer(consumer) else {
        let names: Vec<_> = source.consumers.iter().map(|consumer| consumer.name.as_str()).collect();
        return Err(Error::Consumer(format!(
            "sources.{}.consumers.{}: has a handler, but is not configured; add that table, or use one of {}",
            source.name,
            consumer.escape_debug(),
            names.join(", ")
        )));
    };
    let queue = QueueName::new(&source.name, &consumer.name);
    forwarded(settings, &queue).map_or(Ok(queue), |refusal| Err(Error::Consumer(refusal)))
}
