//! Deliveries whose consumer or source has left the settings.

use super::*;

on_both_stores!(
    a_consumer_that_is_gone_is_named_with_commands_that_work,
    a_replay_for_a_source_that_is_gone_is_refused_with_the_reason,
);

/// The arguments of the commands that `check` prints.
async fn advice(server: &Server) -> Vec<String> {
    let output = server.run(&["check"]).await.success();
    let text = output.text() + &output.stderr;
    text.split('`').filter_map(|part| part.strip_prefix("hookproof events ")).map(Into::into).collect()
}

async fn a_consumer_that_is_gone_is_named_with_commands_that_work(db: Database) {
    let mut server = serve(&db, BOTH).await;
    let id = send(&server, "e1", "applied").await;
    send(&server, "e2", "applied").await;
    drain(&server, "crm", "nack").await;
    restart_with(&mut server, "consumers.sales = { ordered = true }").await;
    server.logged("is not in the settings, and has 2 unfinished deliveries").await;

    let refusal = server.run(&["events", "replay", &id]).await.failure();
    assert!(refusal.text().contains("consumer is not in the settings"), "{refusal:?}");
    let named = server.admin_post("/v1/events/replay").json(&json!({ "id": id, "consumer": "crm" }));
    assert_eq!(named.send().await.unwrap().status(), 400);
    assert_eq!(state(&server, &id).await, "dead crm=dead mailer=pending");

    let [move_crm, _, _, discard_mailer] = &advice(&server).await[..] else { panic!("two commands for each") };
    assert_eq!(change(&server, &move_crm.replace("OTHER", "sales")).await["replayed"], 2);
    assert_eq!(change(&server, discard_mailer).await["discarded"], 2);
    assert_eq!(drain(&server, "sales", "ack").await, ["e1", "e2"]);
    assert_eq!(advice(&server).await, [""; 0]);
}

async fn a_replay_for_a_source_that_is_gone_is_refused_with_the_reason(db: Database) {
    let mut server = serve(&db, "").await;
    let id = send(&server, "e1", "applied").await;
    drain(&server, "default", "nack").await;
    server.write("hookproof.toml", "");
    server.restart().await;

    let refusal = server.run(&["events", "replay", "--source", "ats"]).await.failure();
    assert!(refusal.text().contains("source or consumer is not in the settings"), "{refusal:?}");
    assert_eq!(post(&server, "/v1/events/replay", json!({ "id": id })).await["skipped_no_consumer"], 1);
    assert_eq!(state(&server, &id).await, "dead default=dead");

    let [discard] = &advice(&server).await[..] else { panic!("there is nobody to move them to") };
    assert_eq!(change(&server, discard).await["discarded"], 1);
}
