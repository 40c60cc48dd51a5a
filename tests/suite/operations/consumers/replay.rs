//! Which deliveries a replay touches.

use super::*;

on_both_stores!(
    among_several_deliveries_a_replay_takes_the_dead_or_the_named_one,
    a_new_consumer_catches_up_in_order_and_only_when_asked,
    deliveries_that_are_moved_there_and_back_are_not_lost,
);

async fn among_several_deliveries_a_replay_takes_the_dead_or_the_named_one(db: Database) {
    let server = serve(&db, BOTH).await;
    let id = send(&server, "e1", "applied").await;
    let only = send(&server, "e2", "hired").await;
    drain(&server, "crm", "nack").await;
    drain(&server, "mailer", "ack").await;
    assert_eq!(state(&server, &id).await, "dead crm=dead mailer=completed");

    assert_eq!(change(&server, "replay --source ats").await["matched"], 1);
    assert_eq!(state(&server, &id).await, "pending crm=pending mailer=completed");
    assert_eq!(drain(&server, "crm", "ack").await, ["e1"]);
    assert_eq!(change(&server, &format!("replay {id}")).await["skipped_no_delivery"], 1);

    assert_eq!(post(&server, "/v1/events/replay", json!({ "id": id, "consumer": "mailer" })).await["replayed"], 1);
    assert_eq!(state(&server, &id).await, "pending crm=completed mailer=pending");
    assert_eq!(change(&server, &format!("replay {only}")).await["replayed"], 1);
    assert_eq!(state(&server, &only).await, "pending mailer=pending");
}

async fn a_new_consumer_catches_up_in_order_and_only_when_asked(db: Database) {
    let mut server = serve(&db, "consumers.mailer = { types = ['applied', 'hired'] }").await;
    for (event_id, kind) in [("e1", "applied"), ("e2", "hired"), ("e3", "applied"), ("e4", "applied")] {
        send(&server, event_id, kind).await;
    }
    drain(&server, "mailer", "nack").await;
    restart_with(&mut server, BOTH).await;

    assert_eq!(change(&server, "replay --consumer crm --status dead").await["matched"], 0);
    assert_eq!(change(&server, "replay --consumer crm --status ignored").await["replayed"], 3);
    assert_eq!(drain(&server, "crm", "ack").await, ["e1", "e3", "e4"]);
    assert_eq!(change(&server, "replay --consumer crm --status ignored").await["matched"], 0);
    assert!(claim(&server, "mailer").await.is_empty());
}

async fn deliveries_that_are_moved_there_and_back_are_not_lost(db: Database) {
    let server = serve(&db, BOTH).await;
    let id = send(&server, "e1", "hired").await;
    assert_eq!(change(&server, "replay --from mailer --consumer crm").await["replayed"], 1);
    assert_eq!(state(&server, &id).await, "pending crm=pending mailer=discarded");
    assert_eq!(post(&server, "/v1/events/replay", json!({ "from": "crm", "consumer": "mailer" })).await["replayed"], 1);
    assert_eq!(state(&server, &id).await, "pending crm=discarded mailer=pending");
    assert_eq!(drain(&server, "mailer", "ack").await, ["e1"]);
}
