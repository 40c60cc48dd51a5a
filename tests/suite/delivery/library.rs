//! Choosing a handler by type, typed payloads, and running what is due in a test.

use std::sync::Arc;

use chrono::TimeDelta;
use hookproof::{Delivery, HandlerError, Handlers, Hookproof};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;

use super::host::{PRIVATE, builder, note, recruitment, store, unstarted};
use crate::support::*;

on_both_stores!(running_what_is_due_tries_each_once_and_follows_a_subjects_line);

/// How many attempts completed, and how many failed.
pub async fn run_due(hookproof: &Hookproof) -> [usize; 2] {
    let ran = hookproof.run_due().await.unwrap();
    [ran.completed, ran.failed]
}

async fn running_what_is_due_tries_each_once_and_follows_a_subjects_line(db: Database) {
    let handler = async |transaction, event: Delivery| match (event.event_id.as_str(), event.attempts) {
        ("ann 2", ..3) => Err(HandlerError::retry("busy")),
        _ => note(transaction, event).await,
    };
    let settings = recruitment("ordered = true\nretry-delays = ['0s', '1m']");
    let (hookproof, clock) = unstarted(&db, &settings, |builder| builder.on_any("recruitment", handler)).await;
    for event_id in ["ann 1", "ann 2", "ann 3", "bob 1", "bob 2"] {
        store(&hookproof, json!({ "event_id": event_id, "subject": &event_id[..3] })).await;
    }
    for expected in [[3, 1], [0, 1], [0, 0]] {
        assert_eq!(run_due(&hookproof).await, expected);
    }
    clock.advance(TimeDelta::minutes(2));
    assert_eq!(run_due(&hookproof).await, [2, 0]);
    assert_eq!(db.column("SELECT event_id FROM notes").await, ["ann 1", "bob 1", "bob 2", "ann 2", "ann 3"]);
}

#[tokio::test]
async fn the_closest_pattern_takes_an_event() {
    let db = Database::sqlite();
    let taken = Arc::new(Mutex::new(Vec::new()));
    let mut handlers = Handlers::new();
    for pattern in ["*", "job*", "job", "job.closed", "job.c*"] {
        let taken = taken.clone();
        handlers = handlers.on(pattern, move |_, _| {
            taken.lock().push(pattern);
            async { Ok(()) }
        });
    }
    let (hookproof, clock) = unstarted(&db, "", |builder| builder.consumer("recruitment", "default", handlers)).await;
    for event_type in ["job", "jobs", "job.closed", "job.created", "offer"] {
        store(&hookproof, json!({ "event_id": event_type, "type": event_type })).await;
        clock.advance(chrono::TimeDelta::seconds(1));
    }
    assert_eq!(run_due(&hookproof).await, [5, 0]);
    assert_eq!(*taken.lock(), ["job", "job*", "job.closed", "job.c*", "*"]);
}

#[tokio::test]
async fn a_payload_that_does_not_parse_is_dead_and_is_not_quoted() {
    #[derive(Deserialize)]
    struct Hire {
        salary: u32,
    }
    let db = Database::sqlite();
    let handler = async |transaction, event, hire: Hire| {
        assert_eq!(hire.salary, 7);
        note(transaction, event).await
    };
    let (hookproof, _) = unstarted(&db, "", |builder| builder.on_json("recruitment", "*", handler)).await;
    store(&hookproof, json!({ "event_id": "a", "salary": 7 })).await;
    store(&hookproof, json!({ "event_id": "b", "salary": PRIVATE })).await;
    store(&hookproof, json!({ "event_id": "c" })).await;
    assert_eq!(run_due(&hookproof).await, [1, 2]);

    let dead = "SELECT error FROM webhook_event_attempts WHERE result = 'dead' AND code = 'invalid_payload'";
    let errors = db.column(dead).await;
    assert_eq!(errors.len(), 2);
    assert!(errors.iter().all(|error| error.contains("Hire`") && !error.contains(PRIVATE)), "{errors:?}");
    assert!(errors.iter().any(|error| error.contains("missing field `salary`")), "{errors:?}");
}

#[tokio::test]
async fn handlers_that_make_no_sense_are_refused_with_the_reason() {
    let db = Database::sqlite();
    let many = |most| Handlers::new().on_many(most, async |_, _| Ok(()));
    for (consumer, handlers, reason) in [
        ("crn", many(1), "consumers.crn: has a handler, but is not configured; add that table, or use one of crm"),
        ("crm", Handlers::new(), "the consumer `crm` of `recruitment` was given no handler"),
        ("crm", many(0), "from 1 to 512"),
        ("crm", many(513), "from 1 to 512"),
        ("crm", many(9).on_any(note), "which takes them all, and another"),
        ("crm", many(9).concurrency(0), "at least 1"),
        ("crm", Handlers::new().on("*", note).on_any(note), "two handlers for any type"),
        ("crm", Handlers::new().on("*.closed", note), "has a handler for `*.closed`, which"),
    ] {
        let builder = builder(&db, &recruitment("consumers.crm = {}")).await;
        let error = builder.consumer("recruitment", consumer, handlers).build().unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}
