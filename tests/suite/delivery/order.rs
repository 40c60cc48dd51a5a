//! Ordered consumers.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::{
    destination::{Destination, FORWARD_SECRET, Seen},
    host::{Host, about},
};
use crate::support::*;

on_both_stores!(
    each_candidates_events_are_applied_in_order_through_retries_and_kills,
    a_first_attempt_is_due_at_once_though_the_clock_steps_back,
    only_its_own_subject_waits_for_a_dead_event_and_erasing_that_frees_it,
    switched_off_it_keeps_the_lines_that_have_formed,
);

const STEPS: [&str; 3] = ["created", "moved", "deleted"];

fn ids(events: &[Value]) -> Vec<&str> {
    events.iter().map(|event| event["event_id"].as_str().unwrap()).collect()
}

async fn each_candidates_events_are_applied_in_order_through_retries_and_kills(db: Database) {
    let applied = Arc::new(Mutex::new(BTreeMap::<String, Vec<String>>::new()));
    let hangs = Arc::new(Semaphore::new(0));
    let its_applied = applied.clone();
    let its_hangs = hangs.clone();
    let apply = move |seen: Seen| {
        let applied = its_applied.clone();
        let hangs = its_hangs.clone();
        async move {
            let subject = seen.header("hookproof-subject");
            let step = seen.header("hookproof-type");
            let is_first = seen.header("hookproof-attempt") == "1";
            if is_first && subject == "30" {
                hangs.add_permits(1);
                return std::future::pending().await;
            }
            if is_first && subject.ends_with('7') {
                return 500;
            }
            if step == "created" {
                tokio::time::sleep(Duration::from_millis(150)).await;
            }
            applied.lock().entry(subject.into()).or_default().push(step.into());
            200
        }
    };
    let port = Port::reserve();
    let _destination = Destination::start(port.address(), apply).await;
    let keys = format!("ordered = true\nretry-delays = {:?}", ["10ms"; 9]);
    let settings = Destination::settings(&format!("http://{}", port.address()), &keys, "");
    let mut server = Installation::new(&db).env("FORWARD_SECRET", FORWARD_SECRET).settings(settings).serve().await;
    for candidate in 0..50 {
        for step in STEPS {
            let webhook = about(&candidate.to_string(), &format!("{step} {candidate}"), step);
            assert_eq!(server.send(webhook).await.status, 202);
        }
    }
    // Each kill meets one event of the candidate 30 at its destination, and whatever else is under way.
    let mut kills = 0;
    eventually("every event to be completed", async || {
        if hangs.forget_permits(1) == 1 {
            server.process.kill();
            kills += 1;
            let is_quiet = async || (!db.is_mysql() || db.sessions(|_| true).await == 0).then_some(());
            eventually("the last transactions to end", is_quiet).await;
            db.execute("UPDATE webhook_deliveries SET due_at = '2001-01-01 00:00:00' WHERE status = 'processing'")
                .await;
            server.restart().await;
        }
        (db.count("webhook_deliveries WHERE status = 'completed'").await == 150).then_some(())
    })
    .await;

    assert!(kills > 0 && db.count("webhook_event_attempts WHERE result = 'expired'").await >= kills);
    assert_eq!(db.count("webhook_turns").await, 0);
    let mut applied = applied.lock();
    applied.values_mut().for_each(Vec::dedup);
    assert_eq!(Vec::from_iter(applied.values()), [&STEPS; 50]);
}

async fn a_first_attempt_is_due_at_once_though_the_clock_steps_back(db: Database) {
    let host = Host::pulled(&db, "consumers = { any = {}, ordered = { ordered = true } }").await;
    let sent = ["a", "b", "c", "d", "e", "f"];
    for event_id in sent {
        host.accept(about("ann", event_id, "moved")).await;
        host.advance(-3600);
    }
    assert_eq!(ids(&host.puller.claim(json!({ "consumer": "any" })).await), sent);
    for event_id in sent {
        let events = host.puller.claim(json!({ "consumer": "ordered" })).await;
        assert_eq!(ids(&events), [event_id]);
        host.puller.end("ack", &events, json!({})).await;
        host.advance(-3600);
    }
}

/// Leaves `ann 1` dead, with `ann 2` waiting behind it, and returns its id.
async fn hold_back_ann(host: &Host) -> String {
    host.accept(about("ann", "ann 1", "moved")).await;
    host.accept(about("ann", "ann 2", "moved")).await;
    let events = host.puller.claim(json!({})).await;
    assert_eq!(ids(&events), ["ann 1"]);
    host.puller.end("nack", &events, json!({ "give_up": true })).await;
    events[0]["id"].as_str().unwrap().into()
}

async fn only_its_own_subject_waits_for_a_dead_event_and_erasing_that_frees_it(db: Database) {
    let host = Host::pulled(&db, "ordered = true").await;
    let dead = hold_back_ann(&host).await;
    host.accept(about("bob", "bob 1", "moved")).await;
    host.accept_many(2).await;
    assert_eq!(ids(&host.puller.claim(json!({})).await), ["bob 1", "evt_0", "evt_1"]);

    Installation::new(&db).run(&["events", "erase", &dead]).await.success();
    assert_eq!(ids(&host.puller.claim(json!({})).await), ["ann 2"]);
}

async fn switched_off_it_keeps_the_lines_that_have_formed(db: Database) {
    let dead = hold_back_ann(&Host::pulled(&db, "ordered = true").await).await;
    let host = Host::pulled(&db, "").await;
    host.accept(about("ann", "ann 3", "moved")).await;
    assert_eq!(ids(&host.puller.claim(json!({})).await), ["ann 3"]);

    Installation::new(&db).run(&["events", "discard", &dead]).await.success();
    let events = host.puller.claim(json!({})).await;
    assert_eq!(ids(&events), ["ann 2"]);
    host.puller.end("ack", &events, json!({})).await;
    assert_eq!(db.count("webhook_turns").await, 0);
}
