//! A source `ats` with tenants, served by the binary or embedded.

use hookproof::{
    Builder, Hookproof, Settings, WebhookRequest,
    gateway::{Tenant, WebhookSecret},
    sea_orm::DatabaseConnection,
};
use serde_json::{Value, json};

use crate::support::*;

pub const KEY: &str = "dGhpcnR5LXR3byBieXRlcyBmb3IgdGhlIHRlc3RzISE=";
pub const SOURCE: &str = "[sources.ats]\nscheme = 'recruitment'\ntenants = true\n";

/// `more` follows the source's keys.
pub fn installation(db: &Database, more: &str) -> Installation {
    Installation::new(db).with_admin().env("HOOKPROOF_ENCRYPTION__KEYS", KEY).settings(format!("{SOURCE}{more}"))
}

/// A server with the tenants `acme` and `globex`.
pub async fn serve(db: &Database, more: &str) -> Server {
    let server = installation(db, more).serve().await;
    for tenant in ["acme", "globex"] {
        set(&server, tenant).await;
    }
    server
}

pub fn secret(tenant: &str) -> String {
    format!("the-secret-of-{tenant}")
}

/// The webhook as this tenant sends it.
pub fn from(tenant: &str, webhook: Webhook) -> Webhook {
    webhook.source(&format!("ats/{tenant}")).secret(&secret(tenant))
}

pub fn event(tenant: &str, event_id: &str) -> Webhook {
    from(tenant, Webhook::event(event_id))
}

pub async fn set(server: &Server, tenant: &str) {
    assert_eq!(put(server, tenant, json!({ "secrets": [secret(tenant)] })).await.0, 200);
}

pub async fn put(server: &Server, tenant: &str, body: Value) -> (u16, Value) {
    call(http_client().put(url(server, tenant)).bearer_auth(ADMIN_TOKEN).json(&body)).await
}

pub async fn delete(server: &Server, tenant: &str) -> u16 {
    call(http_client().delete(url(server, tenant)).bearer_auth(ADMIN_TOKEN)).await.0
}

pub async fn post(server: &Server, path: &str, body: Value) -> Value {
    let (status, answer) = call(server.admin_post(path).json(&body)).await;
    assert_eq!(status, 200, "{answer}");
    answer
}

pub async fn call(request: reqwest::RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap_or_default())
}

fn url(server: &Server, tenant: &str) -> String {
    server.admin_url(&format!("/v1/sources/ats/tenants/{tenant}"))
}

pub async fn connect(db: &Database) -> DatabaseConnection {
    let url = if db.is_mysql() { db.url() } else { format!("{}?mode=rwc", db.url()) };
    hookproof::sea_orm::Database::connect(url).await.unwrap()
}

pub fn builder(connection: &DatabaseConnection, toml: &str) -> Builder {
    Hookproof::builder(connection, Settings::from_toml_with(toml, [("HOOKPROOF_ENCRYPTION__KEYS", KEY)]).unwrap())
}

pub async fn migrated(builder: Builder) -> Hookproof {
    let hookproof = builder.build().unwrap();
    hookproof.migrate().await.unwrap();
    hookproof
}

pub fn tenant(name: &str) -> Tenant {
    Tenant::new([WebhookSecret::new("only", secret(name))])
}

pub fn request(webhook: &Webhook) -> WebhookRequest {
    WebhookRequest::new(webhook.request().headers.into_iter().collect(), webhook.body.clone())
}

/// The status that a host's inline call gives.
pub async fn status(hookproof: &Hookproof, webhook: Webhook) -> u16 {
    hookproof.receive_request(&webhook.source, request(&webhook), None, async |_, _| Ok(())).await.status
}
