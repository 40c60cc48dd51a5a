//! Building a receiver in a host.

use std::{sync::Arc, time::Duration};

use hookproof::gateway::{
    GatewayError, SourceName, WebhookPolicyGateway, WebhookSecret, WebhookSecretGateway, async_trait,
};

use super::{
    destination::Destination,
    host::{Host, builder, note},
};
use crate::support::*;

#[tokio::test]
async fn a_handler_that_could_never_run_is_refused_with_the_reason() {
    let db = Database::sqlite();
    let plain = async || builder(&db, "").await;
    let forwarded =
        builder(&db, &Destination::settings(&format!("http://{}", Port::reserve().address()), "", "")).await;
    for (builder, reason) in [
        (plain().await.on_any("recruitmnet", note), "did you mean `recruitment`?"),
        (plain().await.on("recruitment", "a", note).on("recruitment", "a", note), "two handlers for the type `a`"),
        (forwarded.on_any("recruitment", note), "sources.recruitment.forward: a consumer cannot have both"),
        (plain().await.concurrency(0), "at least 1"),
        (plain().await.time_limit(Duration::MAX), "at most 12 hours"),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

struct Vault;

#[async_trait]
impl WebhookSecretGateway for Vault {
    async fn secrets(&self, _: &SourceName) -> Result<Arc<[WebhookSecret]>, GatewayError> {
        Ok([WebhookSecret::new("vault", "from the host's own store")].into())
    }
}

#[async_trait]
impl WebhookPolicyGateway for Vault {
    async fn timestamp_tolerance(&self, _: &SourceName) -> Result<Duration, GatewayError> {
        Ok(Duration::from_secs(1000))
    }

    async fn nonce_retention(&self) -> Result<Duration, GatewayError> {
        Ok(Duration::from_hours(1))
    }
}

#[tokio::test]
async fn the_hosts_own_gateways_decide_and_the_settings_need_no_secret() {
    let db = Database::sqlite();
    let toml = "[sources.recruitment]\nscheme = 'recruitment'";
    let host = Host::start(&db, toml, |builder| builder.secrets(Arc::new(Vault)).policy(Arc::new(Vault))).await;
    let old = Webhook::event("evt_1").at(unix_now() - 600);
    assert_eq!(old.send(host.address).await.status, 401);
    let reply = old.secret("from the host's own store").send(host.address).await;
    assert_eq!(db.receipt(&reply, "outcome, key_id").await, ["OK", "vault"]);
}
