//! Prometheus metrics.

use std::time::Duration;

use hookproof_application::telemetry::{AttemptMeasures, Metrics};
use hookproof_domain::receipt::Outcome;

/// The metrics of one instance, in a registry of their own.
#[derive(Default)]
pub struct PrometheusMetrics {}

impl Metrics for PrometheusMetrics {
    fn request(&self, _source: &str, _outcome: Option<Outcome>, _took: Duration) {}

    fn event(&self, _source: &str, _event_type: Option<&str>) {}

    fn attempt(&self, _source: &str, _attempt: AttemptMeasures<'_>) {}
}
