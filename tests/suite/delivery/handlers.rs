//! Queued handlers.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use hookproof::{HandlerError, sea_orm::ConnectionTrait};
use serde_json::json;
use tokio::sync::Semaphore;

use super::host::{Host, PRIVATE, note, recruitment};
use crate::support::*;

on_both_stores!(
    an_event_goes_to_the_handler_of_its_type_with_its_exact_bytes,
    a_failure_rolls_back_waits_its_delay_and_is_dead_after_the_last,
    each_way_of_failing_is_recorded_without_the_payload,
    a_handler_that_lost_its_lease_commits_nothing,
    shutdown_waits_for_running_handlers_and_takes_no_further_event,
);

fn typed(event_id: &str, event_type: &str) -> Webhook {
    Webhook::new(json!({ "event_id": event_id, "type": event_type, "name": PRIVATE }).to_string())
}

async fn an_event_goes_to_the_handler_of_its_type_with_its_exact_bytes(db: Database) {
    const BODY: &[u8] = b"\xef\xbb\xbf{ \"event_id\":\"evt_a\",\r\n\"type\":\"a\" }";
    let host = Host::start(&db, "", |builder| {
        builder.on_any("recruitment", async |_, _| Ok(())).on("recruitment", "a", async |transaction, event| {
            assert_eq!((&event.body()[..], event.attempts), (BODY, 1));
            assert_eq!(event.json::<serde_json::Value>()?["type"], "a");
            assert_eq!(event.headers().first("content-type"), Some(&b"application/json"[..]));
            note(transaction, event).await
        })
    })
    .await;
    for webhook in [Webhook::new(BODY), typed("evt_b", "b"), Webhook::new(*b"\xff no type")] {
        host.accept(webhook).await;
    }
    host.wait_for(3, "status = 'completed' AND processed_at IS NOT NULL AND due_at IS NULL AND lease IS NULL").await;
    assert_eq!(db.column("SELECT event_id FROM notes").await, ["evt_a"]);
    assert_eq!(host.attempts("evt_a").await, ["completed"]);
}

async fn a_failure_rolls_back_waits_its_delay_and_is_dead_after_the_last(db: Database) {
    let host = Host::start(&db, &recruitment("retry-delays = ['100s', '1000s']"), |builder| {
        builder.on_any("recruitment", async |transaction, event| {
            let fails = event.event_id == "evt_bad";
            note(transaction, event).await?;
            if fails { Err(HandlerError::retry("not_yet").message("the mailbox is full")) } else { Ok(()) }
        })
    })
    .await;
    host.accept(Webhook::event("evt_bad")).await;
    for (attempts, too_early, enough) in [(1, 79, 42), (2, 799, 402)] {
        host.wait_for(1, &format!("status = 'pending' AND attempts = {attempts}")).await;
        host.advance(too_early);
        // A later event that gets through shows that the worker has looked at the queue since.
        host.accept(Webhook::event(&format!("evt_{attempts}"))).await;
        host.wait_for(attempts, "status = 'completed'").await;
        assert_eq!(host.attempts("evt_bad").await.len(), attempts);
        host.advance(enough);
    }
    host.wait_for(1, "status = 'dead' AND last_error = 'not_yet: the mailbox is full'").await;
    assert_eq!(host.attempts("evt_bad").await, ["failed/not_yet", "failed/not_yet", "dead/not_yet"]);

    host.accept(Webhook::event("evt_3")).await;
    host.wait_for(3, "status = 'completed'").await;
    assert_eq!(db.column("SELECT event_id FROM notes ORDER BY 1").await, ["evt_1", "evt_2", "evt_3"]);
}

async fn each_way_of_failing_is_recorded_without_the_payload(db: Database) {
    let host = Host::start(&db, "", |builder| {
        builder
            .on("recruitment", "json", async |_, event| {
                event.json::<std::collections::BTreeMap<String, u8>>()?;
                Ok(())
            })
            .on("recruitment", "anyhow", async |_, _| Ok(Err(anyhow::anyhow!("{PRIVATE}"))?))
            .on("recruitment", "sql", async |transaction, _| {
                transaction.execute_unprepared(&format!("SELECT {PRIVATE} FROM notes")).await?;
                Ok(())
            })
            .on("recruitment", "panic", async |transaction, event| {
                note(transaction, event).await?;
                panic!("{PRIVATE}")
            })
            .on("recruitment", "give_up", async |_, _| Err(HandlerError::give_up("unusable")))
            .on("recruitment", "later", async |_, _| Err(HandlerError::retry_after("busy", Duration::MAX)))
    })
    .await;
    let expected = [
        ("json", "failed/json"),
        ("anyhow", "failed/error"),
        ("sql", "failed/database"),
        ("panic", "failed/panic"),
        ("give_up", "dead/unusable"),
        ("later", "failed/busy"),
        ("unheard_of", "failed/no_handler"),
    ];
    for (kind, _) in expected {
        host.accept(typed(kind, kind)).await;
    }
    host.wait_for(expected.len(), "last_error IS NOT NULL").await;
    for (kind, attempt) in expected {
        assert_eq!(host.attempts(kind).await, [attempt]);
    }
    let errors =
        db.column("SELECT last_error FROM webhook_deliveries UNION SELECT error FROM webhook_event_attempts").await;
    assert!(errors.iter().all(|error| !error.contains(PRIVATE)), "{errors:?}");
    assert_eq!(errors.iter().filter(|error| error.contains(file!())).count(), 3, "each `?` is named: {errors:?}");
    assert_eq!(db.count("notes").await, 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_handler_that_overruns_is_dropped_and_rolled_back() {
    let db = Database::sqlite();
    let host = Host::start(&db, "", |builder| {
        builder.time_limit(Duration::from_millis(200)).on_any("recruitment", async |transaction, event| {
            note(transaction, event).await?;
            std::future::pending().await
        })
    })
    .await;
    host.accept_many(1).await;
    host.wait_for(1, "status = 'pending' AND last_error = 'the handler took over 200ms'").await;
    assert_eq!(db.count("notes").await, 0);
}

/// A host whose handlers count themselves in, and then each wait for a permit.
async fn gated(db: &Database, concurrency: usize) -> (Host, Arc<(AtomicUsize, Semaphore)>) {
    let gate = Arc::new((AtomicUsize::new(0), Semaphore::new(0)));
    let shared = gate.clone();
    let host = Host::start(db, "", |builder| {
        builder.concurrency(concurrency).time_limit(PATIENCE).on_any("recruitment", move |transaction, event| {
            let gate = shared.clone();
            async move {
                gate.0.fetch_add(1, SeqCst);
                gate.1.acquire().await?.forget();
                note(transaction, event).await
            }
        })
    })
    .await;
    (host, gate)
}

async fn started(count: &AtomicUsize, wanted: usize) {
    eventually("handlers to start", async || (count.load(SeqCst) == wanted).then_some(())).await;
}

async fn a_handler_that_lost_its_lease_commits_nothing(db: Database) {
    let (host, gate) = gated(&db, 2).await;
    host.accept_many(1).await;
    started(&gate.0, 1).await;
    host.advance(3600);
    started(&gate.0, 2).await;
    gate.1.add_permits(2);
    host.wait_for(1, "status = 'completed'").await;
    assert_eq!(host.attempts("evt_0").await, ["expired/lease_expired", "completed"]);
    host.running.shutdown().await;
    assert_eq!(db.count("notes").await, 1);
}

async fn shutdown_waits_for_running_handlers_and_takes_no_further_event(db: Database) {
    let (host, gate) = gated(&db, 3).await;
    host.accept_many(10).await;
    started(&gate.0, 3).await;
    host.running.stop();
    gate.1.add_permits(10);
    host.running.shutdown().await;
    let states = db.rows("SELECT status, attempts, COUNT(*) FROM webhook_deliveries GROUP BY 1, 2 ORDER BY 1").await;
    assert_eq!(states, [["completed", "1", "3"], ["pending", "0", "7"]]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn handlers_that_hold_their_connections_leave_intake_its_own() {
    let db = Database::mysql().await;
    let holding = Arc::new(AtomicUsize::new(0));
    let shared = holding.clone();
    let host = Host::start(&db, "", |builder| {
        builder.concurrency(50).time_limit(PATIENCE).on_any("recruitment", move |transaction, event| {
            let holding = shared.clone();
            async move {
                note(transaction.clone(), event).await?;
                holding.fetch_add(1, SeqCst);
                std::future::pending().await
            }
        })
    })
    .await;
    host.accept_many(20).await;
    started(&holding, 5).await;
    Load::on([host.address]).events(200).run().await.assert_only(&[202]);
}
