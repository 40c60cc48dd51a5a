//! The promises hold on a host's pool, and with a host's gateway.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use hookproof::{
    Hookproof, Settings,
    gateway::{GatewayError, SourceName, WebhookSecret, WebhookSecretGateway, async_trait},
    sea_orm::{ConnectionTrait, DatabaseConnection, TransactionTrait, sqlx},
};

use super::host::{Host, connect, note, recruitment};
use crate::support::*;

struct Hanging;

#[async_trait]
impl WebhookSecretGateway for Hanging {
    async fn secrets(&self, _: &SourceName) -> Result<Arc<[WebhookSecret]>, GatewayError> {
        std::future::pending().await
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_gateway_that_hangs_gets_the_sender_a_503_in_time() {
    let host = Host::start(&Database::sqlite(), "", |builder| builder.secrets(Arc::new(Hanging))).await;
    let sent = Instant::now();
    assert_eq!(Webhook::event("evt_1").send(host.address).await.status, 503);
    assert!(sent.elapsed() < Duration::from_secs(5), "{:?}", sent.elapsed());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_key_that_the_hosts_transaction_holds_fails_no_other_request() {
    let db = Database::mysql().await;
    let host = Host::pulled(&db, "").await;
    let webhooks: Vec<_> = (0..10).map(|number| Webhook::event(&format!("evt_{number}"))).collect();
    let holder = connect(&db).await.begin().await.unwrap();
    let held = host.hookproof.sign("recruitment", webhooks[5].body.clone()).await.unwrap();
    assert_eq!(host.hookproof.verify(&holder, "recruitment", held, None).await.unwrap().status, 202);

    let replies = join_all(webhooks.iter().map(|webhook| webhook.send(host.address))).await;
    let statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
    assert_eq!(statuses, [202, 202, 202, 202, 202, 503, 202, 202, 202, 202]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn intake_and_handlers_leave_a_server_that_has_turned_read_only() {
    let [old, new] = [PrivateMysql::start().await, PrivateMysql::start().await];
    let old_db = old.database().await;
    new.execute(&format!("CREATE DATABASE {}", old_db.name())).await;
    let new_db = old_db.through(new.address());
    Installation::new(&new_db).run(&["migrate"]).await.success();
    new_db.execute("CREATE TABLE notes (event_id TEXT)").await;
    let router = Proxy::to(old.address()).await;
    let routed = old_db.through(router.address());
    let host = Host::start(&routed, &recruitment(""), |builder| builder.on_any("recruitment", note)).await;
    host.accept(Webhook::event("evt_before")).await;
    host.wait_for(1, "status = 'completed'").await;

    router.switch_to(new.address());
    old.execute("SET GLOBAL super_read_only = ON").await;
    host.accept(Webhook::event("evt_after")).await;
    let handled = async || (new_db.column("SELECT event_id FROM notes").await == ["evt_after"]).then_some(());
    eventually("the handler to write on the new primary", handled).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn handlers_get_the_session_that_the_hosts_pool_sets_up() {
    let db = Database::mysql().await;
    let pool = sqlx::mysql::MySqlPoolOptions::new().after_connect(|connection, _| {
        Box::pin(async { sqlx::Executor::execute(connection, "SET @mark = 'from the host'").await.map(drop) })
    });
    let pool = DatabaseConnection::from(pool.connect(&db.url()).await.unwrap());
    let settings = Settings::from_toml_with("", [("RECRUITMENT_WEBHOOK_SECRET", SECRET)]).unwrap();
    let hookproof = Hookproof::builder(&pool, settings).build().unwrap();
    hookproof.migrate().await.unwrap();
    db.execute("CREATE TABLE notes (text TEXT)").await;

    let request = hookproof.sign("recruitment", "{}").await.unwrap();
    let handler = async |transaction: hookproof::Transaction, _| {
        Ok(transaction.execute_unprepared("INSERT INTO notes VALUES (@mark)").await.map(drop)?)
    };
    assert_eq!(hookproof.receive_request("recruitment", request, None, handler).await.status, 202);
    assert_eq!(db.column("SELECT text FROM notes").await, ["from the host"]);
}
