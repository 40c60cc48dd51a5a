//! Forwarding to a destination that is down.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU16, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use chrono::TimeDelta;
use hookproof::gateway::Clock;
use hookproof_domain::clock::SystemClock;

use super::{
    destination::{Answer, Destination, Seen},
    host::Host,
};
use crate::support::*;

on_both_stores!(
    an_outage_uses_no_retry_and_the_backlog_drains_after_it,
    a_lone_event_outlasts_two_outages_and_keeps_one_record_of_them,
);

/// A host that forwards to the port, and whose retries come by themselves, on the system's clock.
pub async fn forwarding(db: &Database, port: &Port, source: &str, forward: &str) -> Host {
    let settings = Destination::settings(&format!("http://{}", port.address()), source, forward);
    Host::start(db, &settings, |builder| builder.clock(Arc::new(SystemClock))).await
}

/// A host that forwards to the port, on the clock that the test moves.
async fn on_test_clock(db: &Database, port: &Port, source: &str) -> Host {
    Host::start(db, &Destination::settings(&format!("http://{}", port.address()), source, ""), |builder| builder).await
}

async fn deferred(db: &Database, code: &str) {
    let probes = format!("webhook_event_attempts WHERE result = 'deferred' AND code = '{code}'");
    eventually(&probes, async || (db.count(&probes).await > 0).then_some(())).await;
}

async fn an_outage_uses_no_retry_and_the_backlog_drains_after_it(db: Database) {
    let port = Port::reserve();
    let host = forwarding(&db, &port, "retry-delays = []", "concurrency = 4").await;
    host.accept_many(80).await;
    deferred(&db, "connect").await;

    let status = Arc::new(AtomicU16::new(410));
    let shared = status.clone();
    let began = Instant::now();
    let (_destination, log) = Destination::recording(&port, move |_| shared.load(SeqCst)).await;
    for down in [410, 429, 502, 503, 504] {
        status.store(down, SeqCst);
        deferred(&db, &format!("http_{down}")).await;
    }
    let requests = log.lock().len() as u128;
    assert!(requests <= 2 + began.elapsed().as_millis() / 100, "it is probed, not flooded");

    status.store(200, SeqCst);
    let drained = async || (db.count("webhook_deliveries WHERE status = 'completed'").await == 80).then_some(());
    eventually_within(Duration::from_secs(10), "the backlog to drain", drained).await;
}

async fn a_lone_event_outlasts_two_outages_and_keeps_one_record_of_them(db: Database) {
    let port = Port::reserve();
    let is_taken = |seen: &Seen| seen.event_id() != "lone" || seen.header("hookproof-attempt") == "7";
    let (_destination, _) = Destination::recording(&port, move |seen| if is_taken(seen) { 200 } else { 503 }).await;
    let host = on_test_clock(&db, &port, "retry-delays = []").await;
    host.accept(Webhook::event("lone")).await;
    for attempt in 1..=6 {
        host.wait_for(1, &format!("status = 'pending' AND attempts = {attempt}")).await;
        if attempt == 3 {
            host.accept(Webhook::event("between")).await;
            host.wait_for(1, "status = 'completed'").await;
        }
        host.advance(1);
    }
    host.wait_for(2, "status = 'completed'").await;
    assert_eq!(host.attempts("lone").await, ["deferred/http_503", "completed"]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn an_event_waits_as_long_as_it_is_told_up_to_an_hour() {
    let db = Database::sqlite();
    let port = Port::reserve();
    let clock = Arc::new(OnceLock::<TestClock>::new());
    let shared = clock.clone();
    let (_destination, _) = Destination::recording(&port, move |seen| match seen.event_id() {
        "seconds" => Answer(429, Some("45".into())),
        "date" => {
            let end = shared.get().unwrap().now() + TimeDelta::minutes(10);
            Answer(503, Some(end.format("%a, %d %b %Y %T GMT").to_string()))
        }
        "huge" => Answer(429, Some("99999999999999999999999".into())),
        "own" => Answer(500, Some("300".into())),
        _ => Answer(500, Some("1".into())),
    })
    .await;
    let host = on_test_clock(&db, &port, "retry-delays = ['100s']").await;
    clock.get_or_init(|| host.clock.clone());
    let waits =
        [("seconds", 45..=45), ("date", 599..=600), ("huge", 3600..=3600), ("own", 300..=300), ("short", 80..=120)];
    for (event, seconds) in waits {
        host.accept(Webhook::event(event)).await;
        host.wait_for(0, "attempts = 0 OR status = 'processing'").await;
        let wait = "CAST(ROUND((JULIANDAY(due_at) - JULIANDAY(received_at)) * 86400) AS INTEGER)";
        let rows = db.rows(&format!("SELECT {wait} FROM {DELIVERIES} WHERE event_id = '{event}'")).await;
        assert!(seconds.contains(&rows[0][0].parse().unwrap()), "{event}: {rows:?}");
    }
}
