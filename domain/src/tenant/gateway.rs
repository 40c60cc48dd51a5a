//! Where tenants come from, and which gateway is asked for a source.

use std::sync::Arc;

use async_trait::async_trait;

use super::Tenant;
use crate::{
    gateway::{GatewayError, WebhookSecretGateway},
    secret::WebhookSecret,
    source::{Source, SourceName, TenantName},
};

/// Supplies the tenants of the sources that have them.
///
/// It is asked for every request, under any name that a stranger makes up. So a slow store needs a cache that such
/// names cannot fill.
#[async_trait]
pub trait WebhookTenantGateway: Send + Sync {
    /// The tenant, or `None` if there is no such one. An error is answered 503, so it must not depend on which it is.
    async fn tenant(&self, source: &SourceName, tenant: &TenantName) -> Result<Option<Tenant>, GatewayError>;
}

/// The secrets of every source. A source with tenants never gets those of a gateway that knows none.
#[derive(Clone)]
pub struct Secrets {
    /// For sources without tenants.
    pub sources: Arc<dyn WebhookSecretGateway>,
    /// For those with them.
    pub tenants: Arc<dyn WebhookTenantGateway>,
}

impl Secrets {
    /// The source's secrets or, where it has tenants, those of the one that it stands for. `None` if that is unknown.
    pub async fn of(&self, source: &Source) -> Result<Option<Arc<[WebhookSecret]>>, GatewayError> {
        match &source.tenant {
            Some(tenant) => Ok(self.tenants.tenant(&source.name, tenant).await?.map(|known| known.secrets().clone())),
            None if source.has_tenants => Ok(None),
            None => self.sources.secrets(&source.name).await.map(Some),
        }
    }
}
