//! The log's lines.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::operator::*;
use crate::support::*;

async fn line(server: &Server, text: &str) -> Value {
    serde_json::from_str(&server.logged(text).await).unwrap()
}

#[tokio::test]
async fn a_rejection_is_logged_with_its_receipt_and_an_acceptance_is_not() {
    let server = Server::on(&Database::sqlite()).await;
    let accepted = server.send(Webhook::event("evt_1")).await.request_id();
    let refused = server.send(Webhook::event("evt\n2").secret("wrong")).await.request_id();

    let line = line(&server, &refused).await;
    assert_eq!((&line["level"], &line["message"]), (&json!("WARN"), &json!("request rejected")));
    let receipt = &server.json(&["receipts", "list", "--outcome", "rejected"]).await[0];
    for field in ["source", "outcome", "event_id", "event_type", "body_bytes", "body_sha256", "client_ip", "detail"] {
        assert!(!line[field].is_null() && line[field] == receipt[field], "{field}: {line}");
    }
    assert!(line["latency_ms"].as_f64().unwrap() > 0.);
    assert!(!server.process.stderr().contains(&accepted));
}

#[tokio::test]
async fn at_debug_level_every_request_is_logged_and_event_ids_can_be_hashed() {
    let settings = format!("{NO_RETRIES}\n[log]\nlevel = 'debug'\nhash-event-ids = true");
    let server = Installation::new(&Database::sqlite()).settings(settings).with_admin().serve().await;
    let id = dead_event(&server, "ann@example.com", "broken").await;
    let refused = server.send(Webhook::event("ann@example.com").secret("wrong")).await.request_id();

    let digest = hex::encode(&Sha256::digest("ann@example.com")[..8]);
    for (request_id, level) in [(id, "DEBUG"), (refused, "WARN")] {
        let line = line(&server, &format!(r#""request_id":"{request_id}""#)).await;
        assert_eq!((&line["level"], &line["event_id"]), (&json!(level), &json!(digest)));
    }
    assert_eq!(line(&server, "attempt failed").await["event_id"], digest);
    assert!(!server.process.stderr().contains("ann@example.com"));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_flood_of_rejections_makes_few_lines_that_count_the_rest() {
    let server = Server::on(&Database::sqlite()).await;
    let forged = |_, event_id: &str| Webhook::event(event_id).secret("wrong");
    let told = Load::on([server.address()]).connections(32).events(2000).requests(forged).run().await;
    let mut sent = 2000;
    let mut rejected = told.count(401) as u64;
    eventually("a rejection to be logged again", async || {
        sent += 1;
        let reply = Some(server.send(forged(0, "last")).await).filter(|reply| reply.status == 401)?;
        rejected += 1;
        server.process.stderr().contains(&reply.request_id()).then_some(())
    })
    .await;

    let lines: Vec<_> = server.logs().into_iter().filter(|line| line["message"] == "request rejected").collect();
    let suppressed: u64 = lines.iter().map(|line| line["suppressed"].as_u64().unwrap()).sum();
    assert!(suppressed > 0);
    // The two are equal unless a stalled disk made some answers 503, whose receipts may still have been written.
    assert!((rejected..=sent).contains(&(lines.len() as u64 + suppressed)));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_request_that_is_not_stored_is_logged_with_the_databases_code() {
    let db = Database::mysql().await;
    let server = Server::on(&db).await;
    db.execute("RENAME TABLE webhook_receipt_logs TO elsewhere").await;
    let reply = server.send(Webhook::event("evt_1")).await;
    assert_eq!(reply.status, 503);
    let line = line(&server, &reply.request_id()).await;
    assert_eq!(
        (&line["level"], &line["source"], &line["db_code"]),
        (&json!("ERROR"), &json!("recruitment"), &json!("1146"))
    );
}
