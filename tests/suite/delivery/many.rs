//! Handlers of many events, and the items of a batch.

use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use hookproof::{Delivery, HandlerError, Transaction};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    host::{Host, note, recruitment, store, unstarted},
    library::run_due,
};
use crate::support::*;

on_both_stores!(
    one_bad_event_sinks_no_other_and_each_write_commits_once,
    one_bad_item_of_a_batch_dies_alone,
    a_batchs_items_keep_their_order_and_a_call_has_one_of_each_subject,
);

/// Settings for a source whose bodies are arrays of events, with these further keys.
fn batches(keys: &str) -> String {
    let scheme = "[schemes.arrays]\nsigned = '{body}'\nsignature = { from = 'header:X-Signature', encoding = 'hex' }\n\
        equal-bodies = 'merge'\nbatch = { items = 'body:*', id = 'body:id', subject = 'body:subject' }\n";
    scheme.to_owned() + &recruitment(&format!("split = true\n{keys}")).replace("'recruitment'", "'arrays'")
}

async fn notes(db: &Database) -> Vec<String> {
    db.rows("SELECT COUNT(*), COUNT(DISTINCT event_id) FROM notes").await.remove(0)
}

async fn note_until_a_bad_one(transaction: Transaction, events: Vec<Delivery>) -> Result<(), HandlerError> {
    for event in events {
        note(transaction.clone(), event.clone()).await?;
        match event.event_id.as_str() {
            "fails" => return Err(HandlerError::retry("busy")),
            "panics" => panic!("as the test asks"),
            "hangs" => std::future::pending().await,
            _ => {}
        }
    }
    Ok(())
}

async fn one_bad_event_sinks_no_other_and_each_write_commits_once(db: Database) {
    let (hookproof, clock) = unstarted(&db, "", |builder| {
        builder.time_limit(Duration::from_secs(1)).on_many("recruitment", 4, note_until_a_bad_one)
    })
    .await;
    for event_id in ["a", "fails", "b", "c", "d", "e", "f", "panics", "g", "hangs"] {
        store(&hookproof, json!({ "event_id": event_id })).await;
        clock.advance(chrono::TimeDelta::seconds(1));
    }
    assert_eq!(run_due(&hookproof).await, [7, 3]);
    assert_eq!(db.column("SELECT event_id FROM notes").await, ["a", "b", "c", "d", "e", "f", "g"]);
    let failures = db.column("SELECT code FROM webhook_event_attempts WHERE result <> 'completed' ORDER BY code").await;
    assert_eq!(failures, ["busy", "panic", "timeout"]);
}

#[tokio::test]
async fn leases_outlast_the_search_for_the_bad_event() {
    let db = Database::sqlite();
    let clock = TestClock::new();
    let its_clock = clock.clone();
    let slow = move |transaction, events| {
        its_clock.advance(TimeDelta::seconds(29));
        note_until_a_bad_one(transaction, events)
    };
    let (hookproof, _) =
        unstarted(&db, "", |builder| builder.clock(Arc::new(clock)).on_many("recruitment", 8, slow)).await;
    for event_id in ["fails", "a", "b", "c", "d", "e", "f", "g"] {
        store(&hookproof, json!({ "event_id": event_id })).await;
    }
    assert_eq!(run_due(&hookproof).await, [7, 1]);
    assert_eq!(db.count("webhook_event_attempts").await, 8);
    assert_eq!(notes(&db).await, ["7", "7"]);
}

async fn one_bad_item_of_a_batch_dies_alone(db: Database) {
    let handler = async |transaction, event| note_until_a_bad_one(transaction, vec![event]).await;
    let host = Host::start(&db, &batches("retry-delays = ['0s']"), |it| it.on_any("recruitment", handler)).await;
    let item = |number| json!({ "id": if number == 250 { "fails".into() } else { format!("item {number}") } });
    store(&host.hookproof, Value::from_iter((0..500).map(item))).await;
    host.wait_for(499, "status = 'completed'").await;
    host.wait_for(1, "status = 'dead' AND event_id = 'fails' AND attempts = 2").await;
    assert_eq!(notes(&db).await, ["499", "499"]);
}

async fn a_batchs_items_keep_their_order_and_a_call_has_one_of_each_subject(db: Database) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let its_seen = seen.clone();
    let handler = move |transaction, events: Vec<Delivery>| {
        its_seen.lock().push(Vec::from_iter(events.iter().map(|event| event.event_id.parse::<usize>().unwrap())));
        note_until_a_bad_one(transaction, events)
    };
    let host = Host::start(&db, &batches("ordered = true"), |it| it.on_many("recruitment", 4, handler)).await;
    let item = |number: usize| json!({ "id": number.to_string(), "subject": (number % 10).to_string() });
    store(&host.hookproof, Value::from_iter((0..120).map(item))).await;
    host.wait_for(120, "status = 'completed' AND attempts = 1").await;

    for subject in 0..10 {
        let own = |call: &Vec<usize>| call.iter().copied().find(|number| number % 10 == subject);
        assert_eq!(Vec::from_iter(seen.lock().iter().filter_map(own)), Vec::from_iter((subject..120).step_by(10)));
    }
}
