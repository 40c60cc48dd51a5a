//! Describing a receiver, and wiring it.

use std::sync::Arc;

use hookproof_domain::{
    clock::{Clock, SystemClock},
    gateway::{WebhookPolicyGateway, WebhookSecretGateway},
};
use hookproof_infrastructure::{
    database::{Database, SetupError},
    gateway::{SettingsPolicyGateway, SettingsSecretGateway},
    settings::Settings,
};

use super::{Error, Hookproof, Parts, routes};
use crate::services::{Gateways, Services};

/// A receiver in the making; see [`Hookproof::builder`].
#[must_use = "call `build`"]
pub struct Builder {
    database: Result<Database, SetupError>,
    settings: Settings,
    secrets: Option<Arc<dyn WebhookSecretGateway>>,
    policy: Option<Arc<dyn WebhookPolicyGateway>>,
    clock: Arc<dyn Clock>,
}

impl Builder {
    /// Takes the sources' secrets from the host's own store, instead of from the settings.
    pub fn secrets(self, gateway: Arc<dyn WebhookSecretGateway>) -> Self {
        Self { secrets: Some(gateway), ..self }
    }

    /// Takes the timestamp tolerance and the nonce retention from the host, instead of from the settings.
    pub fn policy(self, gateway: Arc<dyn WebhookPolicyGateway>) -> Self {
        Self { policy: Some(gateway), ..self }
    }

    /// Takes the time from this clock, so that the host's tests can move it.
    pub fn clock(self, clock: Arc<dyn Clock>) -> Self {
        Self { clock, ..self }
    }

    /// Reads the secrets and wires the receiver. It touches no table.
    ///
    /// Database work runs on the runtime that calls this, so call it in `main` and not in an actix worker.
    pub fn build(self) -> Result<Hookproof, Error> {
        let Self { database, settings, secrets, policy, clock } = self;
        let secrets = match secrets {
            Some(gateway) => gateway,
            None => Arc::new(SettingsSecretGateway::new(&settings)?),
        };
        let policy = policy.unwrap_or_else(|| Arc::new(SettingsPolicyGateway::new(&settings)));
        let services = Arc::new(Services::new(settings, database?, Gateways { secrets, policy, clock }));
        Ok(Hookproof(Arc::new(Parts { admin: routes::admin(&services)?, services })))
    }

    pub(super) fn new(database: Result<Database, SetupError>, settings: Settings) -> Self {
        Self { database, settings, secrets: None, policy: None, clock: Arc::new(SystemClock) }
    }
}
