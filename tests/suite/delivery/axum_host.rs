//! Queued intake in an axum server.

use std::net::SocketAddr;

use axum::{Router, extract::ConnectInfo, routing::any};
use hookproof::Running;
use tokio::net::TcpListener;

use super::host::{builder, note, recruitment};
use crate::support::*;

on_both_stores!(an_event_reaches_its_handler_and_every_request_leaves_a_receipt);

const LIMITS: &str = "server = { trusted-proxies = ['127.0.0.1'], body-timeout-seconds = 2 }";
const META: &str = "[sources.meta]\nscheme = 'meta'
    secrets = [{ env = 'FORWARD_SECRET' }, { env = 'RECRUITMENT_WEBHOOK_SECRET', id = 'verify-token' }]";

/// Serves until the test's runtime ends.
async fn serve(db: &Database, settings: &str) -> (SocketAddr, Running) {
    let hookproof = builder(db, settings).await.on_any("recruitment", note).build().unwrap();
    hookproof.migrate().await.unwrap();
    db.execute("CREATE TABLE notes (event_id TEXT)").await;
    let running = hookproof.start();
    let hooks = any(async move |peer: ConnectInfo<SocketAddr>, sent: axum::extract::Request| {
        hookproof.answer(sent, Some(peer.ip())).await
    });
    let app = Router::new().nest_service("/nested", hooks.clone()).route("/webhooks/{*source}", hooks);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, app.into_make_service_with_connect_info::<SocketAddr>()).into_future());
    (address, running)
}

/// Sends the head of a chunked request.
async fn upload(address: SocketAddr) -> Connection {
    let mut connection = Connection::open(address).await.unwrap();
    let head = "POST /webhooks/recruitment HTTP/1.1\r\nhost: a\r\ntransfer-encoding: chunked\r\n\r\n";
    connection.write(head.as_bytes()).await.unwrap();
    connection
}

async fn an_event_reaches_its_handler_and_every_request_leaves_a_receipt(db: Database) {
    let (address, _running) = serve(&db, &format!("{LIMITS}\n{META}\n{}", recruitment("max-body-bytes = 4096"))).await;
    let event = Webhook::event("evt_1");
    let accepted = event.request().header("X-Forwarded-For", "198.51.100.4, 192.0.2.8").send(address).await;
    assert_eq!((accepted.status, accepted.header("content-type")), (202, Some("application/json")));
    assert_eq!(db.receipt(&accepted, "client_ip").await, ["192.0.2.8"]);
    assert_eq!(db.event_body(&accepted).await, event.body);
    eventually("the handler", async || (db.column("SELECT event_id FROM notes").await == ["evt_1"]).then_some(()))
        .await;

    let retry_at = |path: &str| Request { path: path.into(), ..event.retried().request() };
    let cases = [
        (retry_at("/nested/recruitment/"), 200, "DUPLICATE"),
        (retry_at("/webhooks/recruit%6Dent"), 200, "DUPLICATE"),
        (retry_at("/webhooks/payroll"), 404, "UNKNOWN_SOURCE"),
        (retry_at("/webhooks/%FF/a"), 404, "UNKNOWN_SOURCE"),
        (retry_at("/nested"), 404, "UNKNOWN_SOURCE"),
        (Request::new("PUT", "/webhooks/recruitment"), 405, "METHOD_NOT_ALLOWED"),
        (Webhook::sized("evt_2", 4097).request(), 413, "BODY_TOO_LARGE"),
    ];
    for (request, status, outcome) in cases {
        let reply = request.send(address).await;
        assert_eq!((reply.status, &*db.outcome(&reply).await), (status, outcome), "{}", request.path);
        assert_eq!(db.receipt(&reply, "client_ip").await, ["127.0.0.1"]);
    }
    assert_eq!(Webhook::event("evt_3").secret("another").send(address).await.status, 401);

    let handshake = format!("/webhooks/meta?hub.mode=subscribe&hub.verify_token={SECRET}&hub.challenge=417");
    let echo = Request::new("GET", &handshake).send(address).await;
    assert_eq!((echo.status, &*echo.body), (200, "417"));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_body_that_is_endless_slow_or_abandoned_leaves_a_receipt() {
    let db = Database::sqlite();
    let (address, _running) = serve(&db, &format!("{LIMITS}\n{}", recruitment("max-body-bytes = 4096"))).await;
    let mut endless = upload(address).await;
    endless.write_chunk(&[b' '; 4097]).await.unwrap();
    assert_eq!(endless.reply().await.unwrap().status, 413);

    let abandoned = upload(address).await;
    let mut slow = upload(address).await;
    slow.write_chunk(b"{").await.unwrap();
    // By the time that a later request is answered, the server has taken up the earlier ones.
    Request::new("PUT", "/webhooks/recruitment").send(address).await;
    abandoned.reset();
    assert_eq!(slow.reply().await.unwrap().status, 408);
    let both = async || (db.outcomes().await.get("BODY_INCOMPLETE") == Some(&2)).then_some(());
    eventually("a receipt for each", both).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn stalled_uploads_cannot_hold_more_than_the_memory_budget() {
    let db = Database::sqlite();
    let settings = format!("server.max-buffered-bytes = 8192\n{}", recruitment("max-body-bytes = 4096"));
    let (address, _running) = serve(&db, &settings).await;
    let stall = async || {
        let mut connection = upload(address).await;
        connection.write_chunk(&[b' '; 4000]).await.unwrap();
        connection.reply().await.unwrap()
    };
    let (first, ..) = futures_util::future::select_all((0..8).map(|_| Box::pin(stall()))).await;
    assert_eq!((first.status, first.header("retry-after")), (503, Some("5")));
}
