//! Handling an event in the transaction that stores it.

use std::time::Duration;

use actix_web::{App, HttpRequest, test, web};
use hookproof::{HandlerError, Headers, WebhookRequest};

use super::{
    destination::Destination,
    host::{Host, PRIVATE, builder, note, recruitment},
};
use crate::support::*;

on_both_stores!(
    a_failing_closure_leaves_only_its_receipt_and_the_same_request_then_passes,
    only_a_new_and_valid_event_reaches_the_closure,
    copies_at_once_run_the_closure_once,
);

const BODY: &str = r#"{"event_id":"evt_1","name":"private"}"#;

async fn a_failing_closure_leaves_only_its_receipt_and_the_same_request_then_passes(db: Database) {
    let host = Host::start(&db, "", |builder| builder).await;
    let request = host.hookproof.sign("recruitment", BODY).await.unwrap();
    for way in ["error", "give up", "panic"] {
        let closure = async move |transaction, event| {
            note(transaction, event).await?;
            match way {
                "error" => Ok(PRIVATE.parse::<u8>().map_err(|_| PRIVATE)?),
                "give up" => Err(HandlerError::give_up("unusable")),
                _ => panic!("{PRIVATE}"),
            }
        };
        let received = host.hookproof.receive("recruitment", request.headers().iter(), BODY, closure).await;
        assert_eq!((received.status, received.value), (503, None));
        assert!(received.headers.first("retry-after").is_some());
        let receipt =
            format!("SELECT outcome, detail FROM webhook_receipt_logs WHERE request_id = '{}'", received.request_id);
        let receipt = db.rows(&receipt).await.remove(0);
        assert!(receipt[0] == "HANDLER_FAILED" && !receipt[1].contains(PRIVATE), "{receipt:?}");
        for table in ["notes", "webhook_request_nonces", "webhook_event_identities", "webhook_events"] {
            assert_eq!(db.count(table).await, 0, "{table} after {way}");
        }
    }
    let received = host.hookproof.receive("recruitment", request.headers().iter(), BODY, note).await;
    assert_eq!((received.status, received.value), (202, Some(())));
    assert_eq!(db.column("SELECT status FROM webhook_deliveries").await, ["completed"]);
    assert_eq!(db.count("notes").await, 1);
}

async fn only_a_new_and_valid_event_reaches_the_closure(db: Database) {
    let host = Host::pulled(&db, "max-body-bytes = 2000").await;
    let sign = async |body: String| host.hookproof.sign("recruitment", body).await.unwrap();
    let first = sign(BODY.into()).await;
    for (source, request, status) in [
        ("recruitment", first.clone(), 202),
        ("recruitment", first.clone(), 401),
        ("recruitment", sign(BODY.into()).await, 200),
        ("recruitment", WebhookRequest::new(Headers::default(), BODY), 401),
        ("recruitment", sign("x".repeat(2001)).await, 413),
        ("recruitment", sign("x".into()).await.with_method("PUT"), 405),
        ("elsewhere", first, 404),
    ] {
        // Spawned, as a framework that needs `Send` futures would.
        let hookproof = host.hookproof.clone();
        let client = "192.0.2.7".parse().ok();
        let call = tokio::spawn(async move { hookproof.receive_request(source, request, client, note).await });
        let received = call.await.unwrap();
        assert_eq!((received.status, received.value.is_some()), (status, status == 202));
    }
    assert_eq!(db.count("notes").await, 1);
    assert_eq!(db.count("webhook_receipt_logs WHERE client_ip = '192.0.2.7'").await, 7);
    assert_eq!(db.count("webhook_kept_rejections").await, 2, "the malformed request, and the one that went astray");
    assert_eq!(host.puller.claim(serde_json::json!({})).await.len(), 0);
}

async fn copies_at_once_run_the_closure_once(db: Database) {
    let host = Host::pulled(&db, "").await;
    let copy = async || {
        let request = host.hookproof.sign("recruitment", BODY).await.unwrap();
        host.hookproof.receive_request("recruitment", request, None, note).await.status
    };
    let mut statuses = futures_util::future::join_all((0..8).map(|_| copy())).await;
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 200, 200, 200, 200, 200, 200, 202]);
    assert_eq!(db.count("notes").await, 1);
}

#[actix_web::test]
async fn an_actix_route_on_one_thread_and_one_connection_answers_and_keeps_the_time_limit() {
    let db = Database::sqlite();
    let hookproof = builder(&db, &recruitment("")).await.time_limit(Duration::from_millis(50)).build().unwrap();
    hookproof.migrate().await.unwrap();
    let route = async |hookproof: web::Data<hookproof::Hookproof>, request: HttpRequest, body: web::Payload| {
        let closure = async |_, event: hookproof::Delivery| match event.event_id.as_str() {
            "evt_slow" => std::future::pending().await,
            _ => Ok(()),
        };
        hookproof.receive_http("recruitment", &request, body, closure).await
    };
    let app = App::new().app_data(web::Data::new(hookproof.clone())).default_service(web::to(route));
    let app = test::init_service(app).await;
    for (event_id, status) in [("evt_slow", 503), ("evt_1", 202)] {
        let request = hookproof.test_request("recruitment", format!(r#"{{"event_id":"{event_id}"}}"#)).await.unwrap();
        let response = test::call_service(&app, request.to_request()).await;
        assert_eq!(response.status(), status);
        assert_eq!(response.headers().get("cache-control").unwrap(), "no-store");
        assert!(test::read_body_json::<serde_json::Value, _>(response).await["request_id"].is_string());
    }
    db.assert_outcomes(&[("HANDLER_FAILED", 1), ("OK", 1)]).await;
}

#[tokio::test]
async fn a_forwarded_source_is_not_handled_inline() {
    let db = Database::sqlite();
    let port = Port::reserve();
    let host = Host::start(&db, &Destination::settings(&format!("http://{}", port.address()), "", ""), |it| it).await;
    let request = host.hookproof.sign("recruitment", BODY).await.unwrap();
    assert_eq!(host.hookproof.receive_request("recruitment", request, None, note).await.status, 503);
    assert_eq!(db.count("notes").await + db.count("webhook_events").await, 0);
}
