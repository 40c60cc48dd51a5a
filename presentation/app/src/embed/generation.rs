//! Everything that is wired from one reading of the settings. Work under way keeps it alive past a reload.

use std::sync::Arc;

use hookproof_application::delivery::Pull;
use hookproof_http::admin::{Admin, AdminToken};
use hookproof_infrastructure::{
    database::Database, gateway::LiveSecret, metrics::MetricsScraper, tenants::TenantDirectory,
};

use super::{
    consumers::Consumers,
    host::{Checked, Host},
};
use crate::services::Services;

pub(super) struct Generation {
    pub(super) services: Arc<Services>,
    pub(super) consumers: Consumers,
    pub(super) admin: Option<Arc<Admin>>,
}

impl Generation {
    pub(super) fn first(host: &Host, checked: Checked, database: Database) -> Self {
        let services = Services::new(checked.settings, database, checked.gateways);
        let consumers = Consumers::wire(&services, host, checked.destinations, None);
        Self::new(services, consumers, checked.admin_token)
    }

    pub(super) fn next(&self, host: &Host, checked: Checked, tenants: Arc<TenantDirectory>) -> Self {
        let _entered = host.runtime.enter();
        let services = self.services.carried_to(checked.settings, checked.gateways, tenants);
        let consumers = Consumers::wire(&services, host, checked.destinations, Some(self));
        Self::new(services, consumers, checked.admin_token)
    }

    fn new(services: Services, consumers: Consumers, admin_token: Option<LiveSecret>) -> Self {
        let admin = admin_token.map(|token| admin(&services, consumers.pull.clone(), token));
        Self { services: Arc::new(services), consumers, admin }
    }
}

fn admin(services: &Services, pull: Arc<dyn Pull>, token: LiveSecret) -> Arc<Admin> {
    let operations = crate::operations::wire(services);
    let scraper = MetricsScraper::new(services.metrics.clone(), operations.clone());
    Arc::new(Admin {
        token: AdminToken::new(move || token.current()),
        pull,
        operations,
        metrics: Box::new(move || Box::pin(scraper.clone().scrape())),
    })
}
