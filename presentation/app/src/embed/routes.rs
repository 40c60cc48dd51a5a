//! The routes that a host mounts in its actix app.

use std::sync::Arc;

use actix_web::web::ServiceConfig;
use hookproof_application::delivery::Pull;
use hookproof_http::admin::{Admin, AdminToken};
use hookproof_infrastructure::{gateway::LiveSecret, metrics::MetricsScraper};

use super::{Error, Hookproof};
use crate::services::Services;

impl Hookproof {
    /// `/webhooks/{source}` and `/webhooks/{source}/{tenant}`, for `App::configure`. Accepted events are queued.
    pub fn routes(&self) -> impl FnOnce(&mut ServiceConfig) {
        |config| self.services().intake.mount_webhooks(config)
    }

    /// `/healthz`, and `/readyz`, which passes while the database takes writes and hookproof is not stopping.
    pub fn health_routes(&self) -> impl FnOnce(&mut ServiceConfig) {
        |config| self.services().intake.mount_health(config)
    }

    /// The admin API under `/v1`, `/metrics` and, with the `console` feature, the console.
    ///
    /// They belong on a port that senders cannot reach. Without `admin.token` in the settings nothing is mounted.
    pub fn admin_routes(&self) -> impl FnOnce(&mut ServiceConfig) {
        |config| {
            if let Some(admin) = &self.0.admin {
                admin.mount(config);
                #[cfg(feature = "console")]
                hookproof_http::console::mount(
                    config,
                    admin.operations.clone(),
                    admin.token.clone(),
                    self.services().readiness.clone(),
                );
            }
        }
    }
}

pub(super) fn admin(services: &Services, pull: Arc<dyn Pull>) -> Result<Option<Arc<Admin>>, Error> {
    let Some(settings) = &services.settings.admin else { return Ok(None) };
    let token = LiveSecret::admin_token(&settings.token)?;
    let operations = crate::operations::wire(services);
    let scraper = MetricsScraper::new(services.metrics.clone(), operations.clone());
    Ok(Some(Arc::new(Admin {
        token: AdminToken::new(move || token.current()),
        pull,
        operations,
        metrics: Box::new(move || Box::pin(scraper.clone().scrape())),
    })))
}
