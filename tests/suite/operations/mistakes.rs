//! Each mistake on the receiving side, on the real binary: the request is kept, explained and brought back once.

use serde_json::{Value, json};

use crate::support::*;

on_both_stores!(
    a_request_refused_under_the_wrong_scheme_comes_back,
    a_request_refused_for_its_schema_version_comes_back,
    requests_with_no_identity_come_back_once_each,
    a_request_that_came_before_its_source_comes_back,
    a_request_to_the_wrong_path_comes_back_when_the_path_is_named,
);

/// Settings with the one source `ats`, which has the tests' secret and these further keys.
pub fn ats(keys: &str) -> String {
    format!("[sources.ats]\nsecrets = [{{ env = \"RECRUITMENT_WEBHOOK_SECRET\" }}]\n{keys}\n")
}

/// The counts of a recovery for the source `ats`: examined, then recovered.
pub async fn recover(server: &Server, arguments: &[&str]) -> [u64; 2] {
    let counts = server.json(&[&["receipts", "recover", "--source", "ats"], arguments].concat()).await;
    ["examined", "recovered"].map(|name| counts[0][name].as_u64().unwrap())
}

async fn explain(server: &Server, reply: &Reply) -> Value {
    server.json(&["receipts", "explain", &reply.request_id()]).await.swap_remove(0)
}

/// Mends the settings, and asserts that the refused request then becomes the one event.
async fn assert_comes_back(server: &Server, db: &Database, refused: &Reply, mended: &str) {
    server.write("hookproof.toml", mended);
    assert_eq!(explain(server, refused).await["cause"], "verifies_now");
    assert_eq!(recover(server, &[]).await, [1, 1]);
    assert_eq!(recover(server, &[]).await, [0, 0]);
    assert_eq!(db.event_ids().await, ["evt_1"]);
}

async fn a_request_refused_under_the_wrong_scheme_comes_back(db: Database) {
    let server = Installation::new(&db).settings(ats(r#"scheme = "stripe""#)).serve().await;
    let refused = server.send(Webhook::event("evt_1").source("ats")).await;

    assert_eq!(db.outcome(&refused).await, "MALFORMED_HEADER");
    assert_eq!(explain(&server, &refused).await["cause"], "other_provider");
    assert_eq!(recover(&server, &[]).await, [1, 0]);
    assert_comes_back(&server, &db, &refused, &ats(r#"scheme = "recruitment""#)).await;
}

async fn a_request_refused_for_its_schema_version_comes_back(db: Database) {
    let accepting = |versions: &str| {
        ats(&format!(
            r#"scheme = "versioned"
            schema-versions = {versions}
            [schemes.versioned]
            signed = "{{timestamp}}.{{body}}"
            signature = {{ from = "header:{SIGNATURE_HEADER}", separator = ",", prefix = "v1=", encoding = "hex" }}
            timestamp = {{ from = "item:t=" }}
            id = "body:event_id"
            schema-version = "body:v""#
        ))
    };
    let server = Installation::new(&db).settings(accepting(r#"["1"]"#)).serve().await;
    let refused = server.send(Webhook::new(r#"{"event_id":"evt_1","v":"2"}"#).source("ats")).await;

    assert_eq!(db.outcome(&refused).await, "INVALID_PAYLOAD");
    assert_eq!(explain(&server, &refused).await["cause"], "as_recorded");
    assert_eq!(recover(&server, &[]).await, [1, 0]);
    assert_comes_back(&server, &db, &refused, &accepting(r#"["1", "2"]"#)).await;
}

async fn a_request_that_came_before_its_source_comes_back(db: Database) {
    let server = Installation::new(&db).env("RECRUITMENT_WEBHOOK_SECRET", "another source's secret").serve().await;
    let refused = server.send(Webhook::event("evt_1").source("ats").secret("the secret of ats")).await;
    server.send(Webhook::event("evt_2").source("crm").secret("the secret of ats")).await;
    assert_eq!(refused.status, 404);
    assert_eq!(explain(&server, &refused).await["cause"], "as_recorded");

    server.write("hookproof.toml", ats(r#"scheme = "recruitment""#));
    let explained = explain(&server, &refused).await;
    assert_eq!(explained["cause"], "nothing_fits");
    assert!(explained["summary"].as_str().unwrap().contains("today's settings it is SIGNATURE_MISMATCH"));

    server.write("secret", "the secret of ats");
    let mended = "[sources.ats]\nscheme = \"recruitment\"\nsecrets = [{ file = \"secret\" }]";
    assert_comes_back(&server, &db, &refused, mended).await;
}

async fn a_request_to_the_wrong_path_comes_back_when_the_path_is_named(db: Database) {
    let server = Installation::new(&db).settings(ats(r#"scheme = "recruitment""#)).with_admin().serve().await;
    let send = async |event_id: &str, path: &str| {
        server.send(Request { path: path.into(), ..Webhook::event(event_id).request() }).await
    };
    let long = format!("/{}/ats", "deep".repeat(30));
    let stray = send("evt_1", "/hooks/ats?lang=en").await;
    let hostile = send("evt_2", "/webhooks/$(reboot)").await;
    send("evt_3", &long).await;

    let explained = explain(&server, &stray).await;
    assert_eq!(explained["cause"], "verifies_now");
    assert!(explained["advice"].as_str().unwrap().contains("recover --source ats --sent-to /hooks/ats`"));
    assert!(!explain(&server, &hostile).await["advice"].as_str().unwrap().contains("reboot"));
    assert_eq!(recover(&server, &[]).await, [0, 0]);
    assert_eq!(recover(&server, &["--sent-to", "/hooks/ats", "--clock-offset", "-1h"]).await, [1, 0]);
    assert_eq!(recover(&server, &["--sent-to", "/hooks/ats"]).await, [1, 1]);

    let fields = json!({ "source": "ats", "sent_to": long, "clock_offset": 5 });
    let counts: Value =
        server.admin_post("/v1/receipts/recover").json(&fields).send().await.unwrap().json().await.unwrap();
    assert_eq!(counts["recovered"], 1);
    assert_eq!(recover(&server, &["--sent-to", "(unknown)"]).await, [1, 1]);
    assert_eq!(db.event_ids().await, ["evt_1", "evt_2", "evt_3"]);
}

async fn requests_with_no_identity_come_back_once_each(db: Database) {
    let server = Installation::new(&db).settings(ats(r#"scheme = "stripe""#)).serve().await;
    for _ in 0..2 {
        server.send(Webhook::new(r#"{"type":"ping"}"#).source("ats")).await;
    }

    server.write("hookproof.toml", ats("scheme = \"recruitment\"\nequal-bodies = \"keep\""));

    assert_eq!(recover(&server, &["--dry-run"]).await, [2, 2]);
    assert_eq!(recover(&server, &[]).await, [2, 2]);
    assert_eq!(recover(&server, &[]).await, [0, 0]);
    assert_eq!(db.count("webhook_events").await, 2);
}
