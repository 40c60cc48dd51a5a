//! What long queues, large events and many sources cost.

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::SeqCst},
    },
    time::Duration,
};

use chrono::Utc;
use hookproof::{Hookproof, Settings};
use hookproof_domain::hand_on::queue::EventQueue;
use hookproof_infrastructure::hand_on::queue::SqlEventQueue;
use serde_json::json;

use super::{
    destination::{Destination, FORWARD_SECRET},
    host::{Host, about, connect, recruitment},
};
use crate::support::*;

const ROWS_READ: &str = "SELECT SUM(count_fetch) FROM performance_schema.table_io_waits_summary_by_table \
    WHERE object_schema = DATABASE()";

on_both_stores!(used_positions_are_trimmed_and_counting_goes_on);

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn little_of_a_backlog_is_read_on_mysql() {
    // The shared server does not count the rows that it reads.
    let mysql = PrivateMysql::start_with(&["--performance-schema=ON"]).await;
    polls_claims_and_turns_read_little_of_a_backlog(mysql.database().await).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn little_of_a_backlog_is_read_on_sqlite() {
    polls_claims_and_turns_read_little_of_a_backlog(Database::sqlite()).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn polls_stop_reading_a_backlog_in_a_table_that_mysql_opened_empty() {
    let options = ["--performance-schema=ON", "--table-open-cache-instances=1", "--innodb-stats-auto-recalc=OFF"];
    let mysql = PrivateMysql::start_with(&options).await;
    let db = mysql.database().await;
    let server = Installation::new(&db).serve().await;
    // With enough handles at hand, MySQL never opens the table again.
    db.execute(&["SELECT id FROM webhook_deliveries"; 16].join(" UNION ALL ")).await;
    assert_eq!(server.send(Webhook::event("evt_1")).await.status, 202);
    multiply(&db, "consumer = 'default'").await;

    let polls = "SELECT SUM(count_execute) FROM performance_schema.prepared_statements_instances \
        WHERE sql_text LIKE 'SELECT status, source, consumer, MIN(due_at)%'";
    eventually("polls that read little", async || {
        let rows_before = db.number(ROWS_READ).await;
        let polls_before = db.number(polls).await;
        eventually("a whole poll", async || (db.number(polls).await > polls_before + 1).then_some(())).await;
        (db.number(ROWS_READ).await - rows_before < 3000).then_some(())
    })
    .await;
}

/// Adds 100,000 later copies of a delivery that meets the condition.
async fn multiply(db: &Database, condition: &str) {
    let bytes = if db.is_mysql() { "BINARY" } else { "BLOB" };
    db.execute(&format!(
        "INSERT INTO webhook_deliveries (id, consumer, source, status, due_at, behind, position) \
         WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r WHERE n < 999) \
         SELECT CAST(1000000000000000 + a.n * 1000 + b.n AS {bytes}), consumer, source, status, due_at, behind, 99 \
         FROM r AS a, r AS b, (SELECT * FROM webhook_deliveries WHERE {condition} LIMIT 1) AS one WHERE a.n < 100"
    ))
    .await;
}

async fn polls_claims_and_turns_read_little_of_a_backlog(db: Database) {
    let pool = connect(&db).await;
    let steps = Arc::new(AtomicI64::new(0));
    if !db.is_mysql() {
        let steps = steps.clone();
        let mut connection = pool.get_sqlite_connection_pool().acquire().await.unwrap();
        connection.lock_handle().await.unwrap().set_progress_handler(10, move || steps.fetch_add(1, SeqCst) >= 0);
    }
    // Rows on MySQL; on SQLite, tens of steps of its virtual machine.
    let work = async || if db.is_mysql() { db.number(ROWS_READ).await } else { steps.load(SeqCst) };
    let variables = [("RECRUITMENT_WEBHOOK_SECRET", SECRET), ("HOOKPROOF_ADMIN__TOKEN", ADMIN_TOKEN)];
    let toml = recruitment("consumers = { any = {}, line.ordered = true }");
    let settings = Settings::from_toml_with(&toml, variables).unwrap();
    let host = Host::start(&db, "", |_| Hookproof::builder(&pool, settings)).await;
    for event_id in ["a", "b", "c"] {
        host.accept(about("ann", event_id, "moved")).await;
    }
    let claim =
        async |consumer| host.puller.claim(json!({ "consumer": consumer, "limit": 1, "lease_seconds": 600 })).await;
    let first = claim("line").await;
    multiply(&db, "behind IS NOT NULL").await;
    multiply(&db, "consumer = 'any'").await;

    let services = host.hookproof.services();
    let queue = SqlEventQueue::new(&services.database, &services.gateways.codec);
    let mut readings = vec![work().await];
    assert_eq!(queue.due(None, Utc::now()).await.unwrap().len(), 1);
    readings.push(work().await);
    assert_eq!(claim("any").await[0]["event_id"], "a");
    readings.push(work().await);
    host.puller.end("ack", &first, json!({})).await;
    readings.push(work().await);
    assert_eq!(claim("line").await[0]["event_id"], "b");
    readings.push(work().await);
    let costs = Vec::from_iter(readings.windows(2).map(|pair| pair[1] - pair[0]));
    println!("poll, claim, turn, ordered claim: {costs:?}");
    assert!(costs.iter().all(|cost| (1..3000).contains(cost)), "{costs:?}");
}

async fn used_positions_are_trimmed_and_counting_goes_on(db: Database) {
    let host = Host::pulled(&db, "ordered = true").await;
    host.accept_many(3).await;
    host.running.shutdown().await;
    // Housekeeping makes its first round at the start.
    let host = Host::pulled(&db, "ordered = true").await;
    eventually("one position to be left", async || (db.count("webhook_positions").await == 1).then_some(())).await;
    host.accept(Webhook::event("evt_3")).await;
    assert_eq!(db.column("SELECT position FROM webhook_events ORDER BY event_id").await, ["1", "2", "3", "4"]);
}

fn forwarded_sources(db: &Database, count: usize, url: &str) -> Installation {
    let source = |number| {
        format!(
            "[sources.s{number}]\nscheme = 'recruitment'\nsecrets = [{{ env = 'RECRUITMENT_WEBHOOK_SECRET' }}]\n\
             forward = {{ url = '{url}', secret.env = 'FORWARD_SECRET' }}\n"
        )
    };
    Installation::new(db).env("FORWARD_SECRET", FORWARD_SECRET).settings(String::from_iter((0..count).map(source)))
}

#[cfg(target_os = "linux")]
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn many_backlogs_of_large_events_share_one_budget() {
    let db = Database::sqlite();
    let port = Port::reserve();
    let url = format!("http://{}", port.address());
    let mut server = forwarded_sources(&db, 24, &url).serve().await;
    let request = |number, event_id: &str| Webhook::event(event_id).source(&format!("s{}", number % 24));
    Load::on([server.address()]).events(24 * 34).retrying().requests(request).run().await;
    server.stop().await;
    db.execute(
        "UPDATE webhook_event_bodies SET body = zeroblob(1048576); UPDATE webhook_events SET bytes = 1048576; \
         UPDATE webhook_deliveries SET due_at = '2001-01-01 00:00:00'",
    )
    .await;

    let (open, is_open) = tokio::sync::watch::channel(false);
    let _destination = Destination::start(port.address(), move |_| {
        let mut is_open = is_open.clone();
        async move { is_open.wait_for(|is_open| *is_open).await.map_or(503, |_| 200) }
    })
    .await;
    server.restart().await;
    let count = async |status| db.count(&format!("webhook_deliveries WHERE status = '{status}'")).await;
    eventually("the budget to be in use", async || (count("processing").await >= 100).then_some(())).await;
    open.send_replace(true);
    eventually("all to be completed", async || (count("completed").await == 24 * 34).then_some(())).await;
    let peak_mib = server.process.peak_resident_kib() >> 10;
    println!("peak: {peak_mib} MiB");
    assert!(peak_mib < 512, "{peak_mib} MiB");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn idle_sources_add_no_queries() {
    let db = Database::mysql().await;
    let relay = Distance::to(db.address(), Duration::ZERO);
    let port = Port::reserve();
    let (_destination, log) = Destination::recording(&port, |_| 200).await;
    let url = format!("http://{}", port.address());
    let server = forwarded_sources(&db.through(relay.address()), 2000, &url).serve().await;
    assert_eq!(server.send(Webhook::event("evt_1").source("s1999")).await.status, 202);
    eventually("the event to be forwarded", async || log.lock().pop()).await;

    // The chores of the start come first. A busy machine makes the rate lower, never higher.
    eventually("two seconds with under 100 round trips", async || {
        let before = relay.round_trips();
        tokio::time::sleep(Duration::from_secs(2)).await;
        (relay.round_trips() - before < 100).then_some(())
    })
    .await;
}
