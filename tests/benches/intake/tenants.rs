//! Requests that are spread over 100,000 tenants, against the same to a source without tenants.

use hookproof::{
    Hookproof, Settings,
    gateway::{Tenant, WebhookSecret},
};
use hookproof_infrastructure::encryption::new_key;

use crate::{
    rig::{Table, installation, url},
    runs::{RUN, Runs},
    support::{Database, Load, Webhook},
};

const TENANTS: usize = 100_000;
const SETTINGS: &str = "[sources.ats]\nscheme = 'recruitment'\ntenants = true\n[sources.recruitment]";
const KEYS: &str = "HOOKPROOF_ENCRYPTION__KEYS";

pub async fn row(table: &Table, runs: &Runs) {
    table.row("100,000 tenants", "one source", async || (rate(runs, true).await, rate(runs, false).await)).await;
}

async fn rate(runs: &Runs, has_tenants: bool) -> f64 {
    runs.on_scratch(async |db| {
        let mut installation = installation(db);
        if has_tenants {
            let key = new_key();
            store_tenants(db, &key).await;
            installation = installation.settings(SETTINGS).env(KEYS, key);
        }
        let server = installation.serve().await;
        let request = move |_, id: &str| {
            // Both runs draw a tenant, so that their senders work alike.
            let name = name(rand::random_range(0..TENANTS));
            let webhook = Webhook::sized(id, 1024);
            if has_tenants { webhook.source(&format!("ats/{name}")).secret(&secret(&name)) } else { webhook }
        };
        let told = Load::on([server.address()]).connections(64).duration(RUN).requests(request).run().await;
        told.assert_only(&[202]);
        let tenants = if has_tenants { TENANTS } else { 0 };
        eprintln!("{tenants} tenants: at most {} MiB", server.process.peak_resident_kib() >> 10);
        drop(server);
        assert_eq!(db.count("webhook_events").await, told.count(202));
        told.per_second()
    })
    .await
}

async fn store_tenants(db: &Database, key: &str) {
    let variables = [(KEYS, key), ("RECRUITMENT_WEBHOOK_SECRET", "unused")];
    let connection = hookproof::sea_orm::Database::connect(url(db)).await.unwrap();
    let hookproof =
        Hookproof::builder(&connection, Settings::from_toml_with(SETTINGS, variables).unwrap()).build().unwrap();
    let tenant = |name: String| (name.clone(), Tenant::new([WebhookSecret::new("secret-1", secret(&name))]));
    hookproof.set_tenants("ats", (0..TENANTS).map(name).map(tenant)).await.unwrap();
    hookproof.services().database.close().await;
}

fn name(number: usize) -> String {
    format!("customer-{number}")
}

/// As long as 32 bytes in hex.
fn secret(name: &str) -> String {
    format!("{name:x>64}")
}
