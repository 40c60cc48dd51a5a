//! A night with a wrong secret, from the first alert to the last event handled, on the real binary.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::rig::WRONG_SECRET;
use crate::support::*;

on_both_stores!(a_wrong_secret_loses_no_event, an_erased_event_is_not_handed_out_and_takes_no_late_error);

const TOLERANCE_SECONDS: i64 = 300;

async fn post(server: &Server, path: &str, body: Value) -> Value {
    server.admin_post(path).json(&body).send().await.unwrap().error_for_status().unwrap().json().await.unwrap()
}

async fn claim(server: &Server) -> Vec<Value> {
    post(server, "/v1/sources/recruitment/claim", json!({})).await["events"].as_array().unwrap().clone()
}

async fn a_wrong_secret_loses_no_event(db: Database) {
    // The secret was pasted with a space after it.
    let installation = Installation::new(&db).with_admin().env("RECRUITMENT_WEBHOOK_SECRET", format!("{SECRET} "));
    let mut server = installation.serve().await;
    let lost: BTreeSet<_> = (0..5).map(|number| format!("evt_{number}")).collect();
    // Signed nearly a whole tolerance ago, so that they are stale a few seconds from now.
    let signed_at = unix_now() - TOLERANCE_SECONDS + 8;
    let forged = Webhook::event("forged").secret(WRONG_SECRET);
    for webhook in lost.iter().chain(lost.first()).map(|event_id| Webhook::event(event_id)).chain([forged]) {
        assert_eq!(server.send(webhook.at(signed_at)).await.status, 401);
    }

    let stats = server.json(&["receipts", "stats", "--since", "15m"]).await;
    assert_eq!(stats, [json!({ "source": "recruitment", "outcome": "SIGNATURE_MISMATCH", "count": 7 })]);
    let metrics = server.admin_get("/metrics").send().await.unwrap().text().await.unwrap();
    let counted = |line: &str| line.starts_with("hookproof_requests_total") && line.contains("SIGNATURE_MISMATCH");
    assert!(metrics.lines().any(|line| counted(line) && line.ends_with(" 7")), "{metrics}");

    let receipts = server.json(&["receipts", "list", "--event-id", "evt_3"]).await;
    let id = receipts[0]["request_id"].as_str().unwrap();
    let explained = server.run(&["receipts", "explain", id]).await.success().text();
    assert!(explained.contains("secret_white_space") && !explained.contains(SECRET), "{explained}");
    let recover = ["receipts", "recover", "--source", "recruitment"];
    assert_eq!(server.json(&recover).await[0]["recovered"], 0);

    server.set_env("RECRUITMENT_WEBHOOK_SECRET", SECRET);
    server.restart().await;
    eventually("the window to pass", async || (unix_now() > signed_at + TOLERANCE_SECONDS).then_some(())).await;
    assert_eq!(server.send(Webhook::event("evt_0").at(signed_at)).await.status, 401);
    assert_eq!(server.send(Webhook::event("evt_4")).await.status, 202);
    assert_eq!(
        server.run(&recover).await.success().text(),
        "Recovered 4 events from 8 kept rejections. Duplicates of stored events: 2. Still failing verification: 2.\n"
    );

    let events = claim(&server).await;
    let mut handled: Vec<_> = events.iter().map(|event| event["event_id"].as_str().unwrap()).collect();
    handled.sort_unstable();
    assert!(handled.iter().eq(&lost), "{handled:?}");
    let leases: Vec<_> = events.iter().map(|event| &event["lease"]).collect();
    assert_eq!(post(&server, "/v1/leases/ack", json!({ "leases": leases })).await["stale"], json!([]));

    assert_eq!(server.json(&recover).await[0]["recovered"], 0);
    assert_eq!(server.send(Webhook::event("evt_1")).await.status, 200);
    assert!(claim(&server).await.is_empty());
    assert_eq!(server.json(&["events", "list", "--status", "completed"]).await.len(), 5);
}

async fn an_erased_event_is_not_handed_out_and_takes_no_late_error(db: Database) {
    let server = Installation::new(&db).with_admin().serve().await;
    server.send(Webhook::event("held")).await;
    let lease = claim(&server).await[0]["lease"].clone();
    server.send(Webhook::event("waiting")).await;
    assert_eq!(server.json(&["events", "erase", "--source", "recruitment"]).await[0]["erased"], 2);

    let failure = json!({ "leases": [lease], "error": "ada has no mailbox", "retry_after_seconds": 0 });
    assert_eq!(post(&server, "/v1/leases/nack", failure).await["stale"], json!([lease]));
    assert_eq!(server.json(&["events", "replay", "--status", "discarded"]).await[0]["skipped_erased"], 2);
    assert!(claim(&server).await.is_empty());
    assert_eq!(db.count("webhook_deliveries WHERE last_error IS NOT NULL").await, 0);
    assert_eq!(db.count("webhook_event_attempts WHERE error IS NOT NULL").await, 0);
}
