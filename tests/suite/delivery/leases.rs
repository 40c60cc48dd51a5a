//! Leases that run out.

use serde_json::json;

use super::host::Host;
use crate::support::*;

on_both_stores!(
    a_late_consumer_can_neither_complete_nor_fail_an_event,
    a_lease_ends_as_a_failed_attempt_even_if_nobody_claims_again,
    an_event_that_crashes_every_consumer_dies_alone,
);

async fn a_late_consumer_can_neither_complete_nor_fail_an_event(db: Database) {
    let host = Host::pulled(&db, "").await;
    host.accept_many(3).await;
    let late = host.puller.claim(json!({ "lease_seconds": 10 })).await;
    host.advance(9);
    assert_eq!(host.puller.claim(json!({})).await.len(), 0);
    host.advance(1);
    assert_eq!(host.puller.end("ack", &late, json!({})).await.len(), 3);

    // The instance's own watch may be taking the leases back at this moment, and a claim passes over locked rows.
    let again = host.puller.claim(json!({ "wait_seconds": 60 })).await;
    assert_eq!(again.len(), 3);
    for verb in ["ack", "nack"] {
        assert_eq!(host.puller.end(verb, &late, json!({})).await.len(), 3);
    }
    assert_eq!(host.puller.end("ack", &[late, again].concat(), json!({})).await.len(), 3);
    assert_eq!(host.attempts("evt_0").await, ["expired/lease_expired", "completed"]);
}

async fn a_lease_ends_as_a_failed_attempt_even_if_nobody_claims_again(db: Database) {
    let host = Host::pulled(&db, "retry-delays = []").await;
    host.accept_many(1).await;
    host.puller.claim(json!({})).await;
    host.advance(30);
    host.wait_for(1, "status = 'dead' AND last_error LIKE 'the lease ran out%'").await;
    assert_eq!(db.count("webhook_event_attempts WHERE result = 'expired' AND started_at < finished_at").await, 1);
}

async fn an_event_that_crashes_every_consumer_dies_alone(db: Database) {
    let host = Host::pulled(&db, "retry-delays = ['1s']").await;
    host.accept_many(6).await;
    eventually("every event to be finished", async || {
        let events = host.puller.claim(json!({})).await;
        if events.iter().all(|event| event["event_id"] != "evt_2") {
            host.puller.end("ack", &events, json!({})).await;
        }
        host.advance(60);
        (db.count("webhook_deliveries WHERE due_at IS NOT NULL").await == 0).then_some(())
    })
    .await;
    assert_eq!(
        db.rows(&format!("SELECT event_id, attempts FROM {DELIVERIES} WHERE status = 'dead'")).await,
        [["evt_2", "2"]]
    );
}
