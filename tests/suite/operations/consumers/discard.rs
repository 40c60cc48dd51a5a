//! Ending deliveries, by a discard or an erasure.

use super::*;

on_both_stores!(
    a_discard_ends_what_is_meant_and_frees_the_subject,
    an_ordered_consumer_keeps_what_it_is_working_on,
    an_erasure_reads_discarded_and_passes_the_turn_on,
);

async fn a_discard_ends_what_is_meant_and_frees_the_subject(db: Database) {
    let server = serve(&db, BOTH).await;
    let first = send(&server, "e1", "applied").await;
    let second = send(&server, "e2", "applied").await;
    assert_eq!(drain(&server, "crm", "nack").await, ["e1"]);

    assert_eq!(change(&server, "discard --status dead").await["discarded"], 1);
    assert_eq!(state(&server, &first).await, "pending crm=discarded mailer=pending");
    assert_eq!(drain(&server, "crm", "ack").await, ["e2"]);

    assert_eq!(post(&server, "/v1/events/discard", json!({ "source": "ats" })).await["discarded"], 2);
    assert_eq!(state(&server, &first).await, "discarded crm=discarded mailer=discarded");
    assert_eq!(state(&server, &second).await, "completed crm=completed mailer=discarded");
    assert_eq!(change(&server, &format!("discard {second}")).await["skipped_finished"], 1);
    assert!(claim(&server, "mailer").await.is_empty());
}

async fn an_ordered_consumer_keeps_what_it_is_working_on(db: Database) {
    let server = serve(&db, BOTH).await;
    let id = send(&server, "e1", "applied").await;
    claim(&server, "crm").await;
    let leases = json!([claim(&server, "mailer").await[0]["lease"]]);
    assert_eq!(change(&server, "discard --source ats").await["skipped_processing"], 1);
    assert_eq!(change(&server, "discard --consumer crm").await["skipped_processing"], 1);
    assert_eq!(change(&server, "discard --consumer mailer").await["discarded"], 1);
    assert_eq!(post(&server, "/v1/leases/ack", json!({ "leases": leases })).await["stale"], leases);
    assert_eq!(state(&server, &id).await, "processing crm=processing mailer=discarded");
}

async fn an_erasure_reads_discarded_and_passes_the_turn_on(db: Database) {
    let server = serve(&db, BOTH).await;
    let id = send(&server, "e1", "applied").await;
    send(&server, "e2", "applied").await;
    assert_eq!(drain(&server, "crm", "nack").await, ["e1"]);
    assert_eq!(change(&server, &format!("erase {id}")).await["erased"], 1);
    assert_eq!(state(&server, &id).await, "discarded crm=discarded mailer=discarded");
    for consumer in ["crm", "mailer"] {
        assert_eq!(drain(&server, consumer, "ack").await, ["e2"]);
    }
}
