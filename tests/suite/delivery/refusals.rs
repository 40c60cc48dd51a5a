//! Forwarding to a destination that is up, and cannot take some events.

use std::time::Duration;

use super::{destination::Destination, host::Host, outages::forwarding};
use crate::support::*;

on_both_stores!(
    refused_events_use_their_retries_and_delay_no_other,
    events_that_alone_are_not_served_starve_no_other_and_die_among_them,
);

const RETRIES: &str = "retry-delays = ['100ms']";

/// Sends `good_0`, then bad events, then five good ones, and as many bad ones again.
async fn send_good_among_bad(host: &Host, bad: usize) {
    let named = |kind, numbers: std::ops::Range<usize>| numbers.map(move |number| format!("{kind}_{number}"));
    let ids = named("good", 0..1).chain(named("bad", 0..bad)).chain(named("good", 1..6));
    for id in ids.chain(named("bad", bad..2 * bad)) {
        host.accept(Webhook::event(&id)).await;
    }
}

/// Sends one good event after another, each of which must be taken, until this many are dead.
async fn send_good_until_dead(host: &Host, db: &Database, dead: usize) {
    let mut number = 0;
    let step = async || {
        number += 1;
        host.accept(Webhook::event(&format!("good_more_{number}"))).await;
        host.wait_for(0, "event_id LIKE 'good%' AND status <> 'completed'").await;
        (db.count("webhook_deliveries WHERE status = 'dead'").await == dead).then_some(())
    };
    eventually_within(Duration::from_secs(120), "the bad events to die", step).await;
}

async fn refused_events_use_their_retries_and_delay_no_other(db: Database) {
    let port = Port::reserve();
    let (_destination, _) = Destination::recording(&port, |seen| match seen.event_id() {
        id if id.starts_with("good") => 200,
        id if id.ends_with(['1', '3', '5']) => 403,
        _ => 500,
    })
    .await;
    let host = forwarding(&db, &port, RETRIES, "").await;
    send_good_among_bad(&host, 100).await;
    host.wait_for(6, "status = 'completed' AND attempts = 1").await;
    host.wait_for(200, "status = 'dead' AND attempts = 2").await;
}

async fn events_that_alone_are_not_served_starve_no_other_and_die_among_them(db: Database) {
    let port = Port::reserve();
    let host = forwarding(&db, &port, RETRIES, "").await;
    // All are waiting when the destination starts, so that the good ones have to be found.
    send_good_among_bad(&host, 50).await;
    let (_destination, _) =
        Destination::recording(&port, |seen| if seen.event_id().starts_with("good") { 200 } else { 503 }).await;
    let taken = async || (db.count("webhook_deliveries WHERE status = 'completed'").await == 6).then_some(());
    eventually_within(Duration::from_secs(30), "the good events", taken).await;
    send_good_until_dead(&host, &db, 100).await;
    let counted: Vec<_> =
        host.attempts("bad_7").await.into_iter().filter(|each| !each.starts_with("deferred")).collect();
    assert_eq!(counted, ["failed/http_503", "dead/http_503"]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn events_that_alone_hang_starve_no_other_and_die_among_them() {
    let db = Database::sqlite();
    let port = Port::reserve();
    let _destination = Destination::start(port.address(), async |seen| {
        if !seen.event_id().starts_with("good") {
            std::future::pending::<()>().await;
        }
        200
    })
    .await;
    let host = forwarding(&db, &port, "retry-delays = []", "timeout-seconds = 1").await;
    send_good_among_bad(&host, 25).await;
    host.wait_for(6, "status = 'completed'").await;
    send_good_until_dead(&host, &db, 50).await;
}
