//! A scrape: the instance's counts, and the gauges that only the database knows.

use std::{
    sync::{Arc, atomic::AtomicU64},
    time::Duration,
};

use futures_util::future::try_join;
use hookproof_application::operations::Operations;
use hookproof_domain::history::Backlog;
use prometheus_client::{
    metrics::gauge::{ConstGauge, Gauge},
    registry::Registry,
};

use super::{PREFIX, PrometheusMetrics, encode, series::BySource};

/// Renders the metrics for a scrape.
#[derive(Clone)]
pub struct MetricsScraper {
    metrics: Arc<PrometheusMetrics>,
    operations: Operations,
}

/// The counters matter most when the database hangs, so a scrape must not wait for it as long as Prometheus would.
const DATABASE_PATIENCE: Duration = Duration::from_secs(3);

impl MetricsScraper {
    /// Renders these metrics, with gauges that are read through `operations`.
    pub fn new(metrics: Arc<PrometheusMetrics>, operations: Operations) -> Self {
        Self { metrics, operations }
    }

    /// Every metric, as OpenMetrics text. If the database does not answer, `database_up` is 0 and the other gauges
    /// are left out, since a zero would end their alerts.
    pub async fn scrape(self) -> String {
        let read = try_join(self.operations.backlog(), self.operations.last_cleanup());
        let state = tokio::time::timeout(DATABASE_PATIENCE, read).await.ok().and_then(Result::ok);
        let mut gauges = Registry::with_prefix(PREFIX);
        let up = ConstGauge::new(i64::from(state.is_some()));
        gauges.register("database_up", "Whether this scrape could read the database", up);
        if let Some((backlogs, last_cleanup)) = state {
            let mut by_source = |name: &str, help: &str, value: &dyn Fn(&Backlog) -> f64| {
                let family = BySource::<Gauge<f64, AtomicU64>>::default();
                for (source, consumers) in &backlogs {
                    family.get_or_create(&[("source", source.clone())]).set(value(&consumers.values().copied().sum()));
                }
                gauges.register(name, help, family);
            };
            let now = self.operations.now();
            by_source("backlog_events", "Events that are pending or processing", &|backlog| {
                (backlog.pending + backlog.processing) as f64
            });
            by_source("backlog_oldest_age_seconds", "Time since the oldest of the backlog was accepted", &|backlog| {
                backlog.oldest_waiting_at.map_or(0., |at| (now - at).as_seconds_f64().max(0.))
            });
            by_source("dead_events", "Events that were given up on", &|backlog| backlog.dead as f64);
            let cleaned = ConstGauge::new(last_cleanup.map_or(0, |at| at.timestamp()));
            gauges.register("last_cleanup_timestamp_seconds", "When the last successful cleanup began, or 0", cleaned);
        }
        encode(&[&self.metrics.registry, &gauges])
    }
}
