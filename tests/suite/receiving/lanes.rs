//! Operators' searches have connections of their own, and end when nobody waits for them.

use hookproof_domain::store::{Lane, Transactions};
use mysql_async::prelude::Queryable;
use sea_orm::ConnectionTrait;
use serde_json::json;
use tokio::task::JoinSet;

use super::fixture::open;
use crate::support::{Database, Installation, PrivateMysql, Webhook, eventually};

async fn wait_for_statements(db: &Database, start: &str, count: usize) {
    let running = || db.sessions(|session| session.statement.starts_with(start));
    eventually(&format!("{count} of {start}"), async || (running().await == count).then_some(())).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn events_are_claimed_and_completed_while_two_dozen_searches_hang() {
    let db = Database::mysql().await;
    let server = Installation::new(&db).with_admin().serve().await;
    assert_eq!(server.send(Webhook::event("evt_1")).await.status, 202);
    let mut holder = db.mysql_connection().await;
    holder.query_drop("LOCK TABLES webhook_receipt_logs WRITE").await.unwrap();
    let searches: JoinSet<_> = (0..24).map(|_| server.admin_get("/v1/receipts?trace_id=rare").send()).collect();
    // MySQL 8.0 does not show the text of a statement that is being prepared.
    let hanging = || db.sessions(|session| session.state.ends_with("metadata lock"));
    eventually("the searches to hang", async || (hanging().await >= 3).then_some(())).await;

    let post = async |path, body| server.admin_post(path).json(&body).send().await.unwrap().error_for_status().unwrap();
    let claimed: serde_json::Value = post("/v1/sources/recruitment/claim", json!({})).await.json().await.unwrap();
    post("/v1/leases/ack", json!({ "leases": [claimed["events"][0]["lease"]] })).await;
    assert_eq!(db.column("SELECT status FROM webhook_deliveries").await, ["completed"]);

    holder.disconnect().await.unwrap();
    assert!(searches.join_all().await.into_iter().all(|answer| answer.unwrap().status() == 200));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn an_abandoned_search_stops_in_the_database() {
    let db = Database::mysql().await;
    let reader = open(&db).reader(Lane::Report);
    // It never looks whether its client is still there.
    let endless = reader.execute_unprepared("SELECT BENCHMARK(1000000000000, SHA2('x', 256))");
    tokio::select! {
        result = endless => panic!("it ended: {result:?}"),
        () = wait_for_statements(&db, "SELECT BENCHMARK", 1) => {}
    }
    wait_for_statements(&db, "SELECT BENCHMARK", 0).await;
    reader.execute_unprepared("SELECT 1").await.unwrap();
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_transaction_whose_lock_wait_timed_out_writes_nothing_more() {
    let mysql = PrivateMysql::start_with(&["--innodb-rollback-on-timeout=ON", "--innodb-lock-wait-timeout=1"]).await;
    let db = mysql.database().await;
    db.execute("CREATE TABLE notes (id INT PRIMARY KEY)").await;
    let database = open(&db);
    let [holder, handler] = [(); 2].map(|()| database.begin(Lane::Work));
    holder.execute_unprepared("INSERT INTO notes VALUES (2)").await.unwrap();
    handler.execute_unprepared("INSERT INTO notes VALUES (1)").await.unwrap();
    assert!(handler.execute_unprepared("INSERT INTO notes VALUES (2)").await.is_err());

    assert!(handler.execute_unprepared("INSERT INTO notes VALUES (3)").await.is_err());
    assert_eq!(database.commit(handler).await.unwrap_err().code.as_deref(), Some("1205"));
    database.rollback(holder).await;
    assert_eq!(db.count("notes").await, 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_transaction_goes_on_after_a_duplicate_key() {
    let db = Database::mysql().await;
    db.execute("CREATE TABLE notes (id INT PRIMARY KEY)").await;
    let database = open(&db);
    let handler = database.begin(Lane::Work);
    for (id, passes) in [(1, true), (1, false), (2, true)] {
        assert_eq!(handler.execute_unprepared(&format!("INSERT INTO notes VALUES ({id})")).await.is_ok(), passes);
    }
    database.commit(handler).await.unwrap();
    assert_eq!(db.count("notes").await, 2);
}
