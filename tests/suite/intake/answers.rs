//! Each status, with its body and headers.

use serde_json::{Value, json};

use super::expect;
use crate::support::{
    Connection, Database, Installation, NONCE_HEADER, Reply, Request, Server, Webhook, eventually, on_both_stores,
    unix_now,
};

on_both_stores!(
    a_new_event_is_202_and_a_repeat_is_200,
    the_four_failures_get_one_answer,
    an_unknown_source_is_404,
    stray_slashes_around_a_source_mean_nothing,
    a_post_to_any_other_path_gets_a_receipt_that_shows_it,
    another_method_is_405,
    a_body_that_stalls_is_408,
    a_sender_that_leaves_mid_body_gets_a_receipt,
    broken_json_passes_the_signature_and_meets_the_payload_rules,
    a_failed_event_insert_is_503_and_the_same_request_then_passes,
    health_checks_are_the_only_other_paths,
);

/// Asserts what every answer has in common, and returns the rest of its body.
fn body_of(reply: &Reply) -> Value {
    assert_eq!(reply.header("cache-control"), Some("no-store"));
    assert_eq!(reply.header("content-type"), Some("application/json"));
    let mut body = reply.json();
    assert!(body.as_object_mut().unwrap().remove("request_id").unwrap().is_string());
    body
}

async fn a_new_event_is_202_and_a_repeat_is_200(db: Database) {
    let server = Server::on(&db).await;
    let id = "evt \"1\" \\ é";

    let first = expect(&server, &db, Webhook::event(id), 202, "OK").await;
    let second = expect(&server, &db, Webhook::event(id), 200, "DUPLICATE").await;

    assert_eq!(body_of(&first), json!({"status": "accepted", "event_id": id}));
    assert_eq!(body_of(&second), json!({"status": "duplicate", "event_id": id}));
    assert_eq!(db.event_ids().await, [id]);
}

async fn the_four_failures_get_one_answer(db: Database) {
    let server = Server::on(&db).await;
    let webhook = Webhook::event("evt_1");
    expect(&server, &db, &webhook, 202, "OK").await;
    let failures = [
        (webhook.request().without(NONCE_HEADER), "MALFORMED_HEADER"),
        (webhook.retried().at(unix_now() - 360).request(), "TIMESTAMP_OUT_OF_RANGE"),
        (webhook.retried().secret("another secret").request(), "SIGNATURE_MISMATCH"),
        (webhook.request(), "NONCE_REUSED"),
    ];

    let mut seen = Vec::new();
    for (request, outcome) in failures {
        let mut reply = expect(&server, &db, request, 401, outcome).await;
        assert_eq!(body_of(&reply), json!({"error": "verification_failed"}));
        reply.headers.retain(|(name, _)| name != "date");
        reply.headers.sort();
        seen.push((reply.body.replace(&reply.request_id(), ""), reply.headers));
    }

    assert!(seen.iter().all(|answer| *answer == seen[0]), "{seen:#?}");
}

async fn an_unknown_source_is_404(db: Database) {
    let server = Server::on(&db).await;

    for source in ["payroll", "Recruitment", "recruitment/extra", "", "%FF%00", "%F0%9F%98%80", &"s".repeat(5000)] {
        let reply = expect(&server, &db, Webhook::event("evt_1").source(source), 404, "UNKNOWN_SOURCE").await;
        assert_eq!(body_of(&reply), json!({"error": "not_found"}));
    }
    assert_eq!(db.count("webhook_receipt_logs WHERE source = 'payroll'").await, 1);
}

fn posted_to(path: &str) -> Request {
    Request { path: path.into(), ..Webhook::event(path).request() }
}

async fn stray_slashes_around_a_source_mean_nothing(db: Database) {
    let server = Server::on(&db).await;

    for path in
        ["/webhooks/recruitment/", "/webhooks/recruitment//?a=b", "/webhooks//recruitment", "//webhooks/recruitment"]
    {
        expect(&server, &db, posted_to(path), 202, "OK").await;
    }
}

async fn a_post_to_any_other_path_gets_a_receipt_that_shows_it(db: Database) {
    let server = Server::on(&db).await;
    let long = format!("/{}/recruitment", "gateway/".repeat(12));
    let paths = ["/api/webhooks/recruitment", "/recruitment", "/", "/webhooks/", "/healthz", "/readyz", &long];

    for path in paths {
        let reply = expect(&server, &db, posted_to(&format!("{path}?who=ada")), 404, "UNKNOWN_SOURCE").await;
        assert_eq!(body_of(&reply), json!({"error": "not_found"}));
        let receipt = db.receipt(&reply, "source, detail").await;
        assert!(receipt[0] == path || path == long, "{receipt:?}");
        assert_eq!(receipt[1], format!("no source is at the path {path}"));
    }
    assert_eq!(db.count("webhook_kept_rejections WHERE source = '(unknown)'").await, paths.len());
}

async fn another_method_is_405(db: Database) {
    let server = Server::on(&db).await;

    for method in ["GET", "PUT", "DELETE", "OPTIONS", "PURGE"] {
        let request = Request { method: method.into(), ..Webhook::event("evt_1").request() };
        let reply = expect(&server, &db, request, 405, "METHOD_NOT_ALLOWED").await;
        assert_eq!(body_of(&reply), json!({"error": "method_not_allowed"}));
        assert_eq!(reply.header("allow"), Some("POST"));
    }
}

/// Sends a request but for the last byte of its body.
async fn all_but_the_end(server: &Server, request: &Request) -> Connection {
    let mut connection = Connection::open(server.address()).await.unwrap();
    connection.write(&[&request.head(), &request.body[..request.body.len() - 1]].concat()).await.unwrap();
    connection
}

async fn a_body_that_stalls_is_408(db: Database) {
    let server = Installation::new(&db).settings("[server]\nbody-timeout-seconds = 1").serve().await;
    let webhook = Webhook::event("evt_1");

    let reply = all_but_the_end(&server, &webhook.request()).await.reply().await.unwrap();

    assert_eq!((reply.status, body_of(&reply)), (408, json!({"error": "request_timeout"})));
    assert_eq!(db.outcome(&reply).await, "BODY_INCOMPLETE");
    expect(&server, &db, webhook, 202, "OK").await;
}

async fn a_sender_that_leaves_mid_body_gets_a_receipt(db: Database) {
    let server = Installation::new(&db).settings("[server]\nbody-timeout-seconds = 600").serve().await;
    let request = Webhook::event("evt_1").request().header("Expect", "100-continue");

    for (earlier, leave) in [drop, Connection::reset].into_iter().enumerate() {
        let mut connection = all_but_the_end(&server, &request).await;
        // This shows that the server has the request: a reset discards whatever it has not read.
        assert_eq!(connection.reply().await.unwrap().status, 100);
        leave(connection);
        eventually("its receipt", async || (db.count("webhook_receipt_logs").await > earlier).then_some(())).await;
    }

    db.assert_outcomes(&[("BODY_INCOMPLETE", 2)]).await;
}

async fn broken_json_passes_the_signature_and_meets_the_payload_rules(db: Database) {
    let settings = r#"
        [sources]
        recruitment = { scheme = "recruitment", secrets = [{ env = "RECRUITMENT_WEBHOOK_SECRET" }] }
        strict = { scheme = "timestamped", secrets = [{ env = "RECRUITMENT_WEBHOOK_SECRET" }] }
    "#;
    let server = Installation::new(&db).settings(settings).serve().await;
    // `timestamped` signs the same bytes, and has payload rules.
    let strict = |webhook: Webhook| {
        Request::new("POST", "/webhooks/strict")
            .header("X-Webhook-Timestamp", webhook.time.to_string())
            .header("X-Webhook-Signature", webhook.signature())
            .body(webhook.body)
    };
    let broken = Webhook::new(r#"{"event_id":"evt_1""#);

    expect(&server, &db, &broken, 202, "OK").await;
    expect(&server, &db, strict(broken.clone().secret("another secret")), 401, "SIGNATURE_MISMATCH").await;
    for (webhook, status) in [(broken, 400), (Webhook::new("{}"), 422)] {
        let reply = expect(&server, &db, strict(webhook), status, "INVALID_PAYLOAD").await;
        assert_eq!(body_of(&reply), json!({"error": "invalid_payload"}));
    }
    expect(&server, &db, strict(Webhook::event("evt_1")), 202, "OK").await;
}

async fn a_failed_event_insert_is_503_and_the_same_request_then_passes(db: Database) {
    let server = Server::on(&db).await;
    let webhook = Webhook::event("evt_1");

    db.execute("ALTER TABLE webhook_event_bodies RENAME TO elsewhere").await;
    let reply = server.send(&webhook).await;
    assert_eq!((reply.status, body_of(&reply)), (503, json!({"error": "temporarily_unavailable"})));
    assert!(reply.header("retry-after").unwrap().parse::<u32>().unwrap() > 0);
    for table in ["webhook_request_nonces", "webhook_event_identities", "webhook_events"] {
        assert_eq!(db.count(table).await, 0, "{table}");
    }

    db.execute("ALTER TABLE elsewhere RENAME TO webhook_event_bodies").await;
    expect(&server, &db, webhook, 202, "OK").await;
}

async fn health_checks_are_the_only_other_paths(db: Database) {
    let server = Installation::new(&db).with_admin().serve().await;

    for path in ["/healthz", "/readyz"] {
        assert_eq!(server.get(path).await.status, 200, "{path}");
    }
    for path in ["/", "/metrics", "/v1/receipts", "/console"] {
        assert_eq!(server.get(path).await.status, 404, "{path}");
    }
    assert_eq!(db.count("webhook_receipt_logs").await, 0);
}
