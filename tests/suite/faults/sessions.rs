//! Server-wide settings that a session inherits, and what idle connections hold.

use mysql_async::prelude::Queryable;
use serde_json::{Value, json};

use super::embedded::Embedded;
use crate::support::{Database, Installation, PrivateMysql, Server, Webhook, eventually, eventually_within};

const ODD_SETTINGS: &str = "SET GLOBAL autocommit = 0, GLOBAL completion_type = 'CHAIN', \
    GLOBAL transaction_isolation = 'SERIALIZABLE', GLOBAL sql_safe_updates = 1, GLOBAL sql_select_limit = 1, \
    GLOBAL max_join_size = 2, GLOBAL sql_require_primary_key = 1, GLOBAL sql_auto_is_null = 1, \
    GLOBAL unique_checks = 0, GLOBAL default_storage_engine = 'MyISAM', GLOBAL time_zone = '+09:00'";

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn odd_server_settings_change_no_result() {
    let mysql = PrivateMysql::start_with(&["--performance-schema=ON"]).await;
    let db = mysql.database().await;
    let hosts_db = mysql.database().await;
    mysql.execute(ODD_SETTINGS).await;

    let here = Installation::new(&db).with_admin().settings("cleanup.event-retention-days = 0");
    assert!(here.run(&["migrate"]).await.success().text().starts_with("Applied"));
    assert_eq!(here.run(&["migrate"]).await.success().text(), "The database is up to date.\n");
    let others =
        "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE() AND engine <> 'InnoDB'";
    assert_eq!(number(&db, others).await, 0);
    assert!(!here.run(&["check"]).await.success().text().contains("warning"));
    let server = here.serve().await;
    server.logged("cleanup finished").await;
    work_and_rest(&server).await;
    assert_eq!(server.json(&["receipts", "list"]).await.len(), 6);
    assert_eq!(server.json(&["cleanup"]).await[0]["event_bodies"], 3);
    assert!(server.logs().iter().all(|line| line["level"] != "ERROR"), "{}", server.process.stderr());
    assert_no_transaction_stays(&db).await;

    let host = Embedded::on(&hosts_db).await;
    for (event_id, status) in [("evt_1", 202), ("evt_2", 202), ("evt_1", 200)] {
        assert_eq!(Webhook::event(event_id).send(host.address).await.status, status);
    }
    let completed = "SELECT COUNT(*) FROM webhook_deliveries WHERE status = 'completed'";
    eventually("the handler", async || (number(&hosts_db, completed).await == 2).then_some(())).await;
    assert_no_transaction_stays(&hosts_db).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn an_idle_instance_holds_no_transaction() {
    let mysql = PrivateMysql::start_with(&["--performance-schema=ON"]).await;
    let db = mysql.database().await;
    let server = Installation::new(&db).with_admin().serve().await;

    work_and_rest(&server).await;

    assert_no_transaction_stays(&db).await;
}

/// Intake with duplicates, a consumer's polls, an operator's search and a readiness probe.
async fn work_and_rest(server: &Server) {
    for status in [202, 200] {
        for event_id in ["evt_1", "evt_2", "evt_3"] {
            assert_eq!(server.send(Webhook::event(event_id)).await.status, status);
        }
    }
    let post = async |path: &str, body: Value| -> Value {
        server.admin_post(path).json(&body).send().await.unwrap().error_for_status().unwrap().json().await.unwrap()
    };
    let claim = async || post("/v1/sources/recruitment/claim", json!({})).await["events"].as_array().unwrap().clone();
    let leases: Vec<_> = claim().await.iter().map(|event| event["lease"].clone()).collect();
    assert_eq!(leases.len(), 3);
    post("/v1/leases/ack", json!({ "leases": leases })).await;
    assert!(claim().await.is_empty());
    assert_eq!(server.admin_get("/v1/receipts").send().await.unwrap().status(), 200);
    assert_eq!(server.get("/readyz").await.status, 200);
}

/// An open transaction that has touched a table keeps its DDL waiting, and one that has not shows in its session.
async fn assert_no_transaction_stays(db: &Database) {
    for table in ["webhook_events", "webhook_receipt_logs", "webhook_markers", "webhook_migrations"] {
        db.execute(&format!("SET lock_wait_timeout = 20; ALTER TABLE {table} COMMENT 'altered'")).await;
    }
    let open = "SELECT COUNT(*) FROM performance_schema.events_transactions_current \
                WHERE state = 'ACTIVE' AND thread_id <> PS_CURRENT_THREAD_ID()";
    // Well before hookproof closes its idle connections, which would end their transactions too.
    let soon = std::time::Duration::from_secs(20);
    eventually_within(soon, "no transaction", async || (number(db, open).await == 0).then_some(())).await;
}

/// The odd settings bind the test's own connections too.
async fn number(db: &Database, query: &str) -> u64 {
    let mut connection = db.mysql_connection().await;
    connection.query_drop("SET sql_big_selects = 1").await.unwrap();
    let number = connection.query_first(query).await.unwrap().unwrap();
    connection.disconnect().await.unwrap();
    number
}
