//! SIGTERM and Ctrl-C.

use std::time::{Duration, Instant};

use crate::support::{
    Connection, Database, Fault, Installation, Load, Proxy, Request, Server, Webhook, eventually, on_both_stores,
};

on_both_stores!(sigterm_answers_every_request_in_flight, ctrl_c_answers_every_request_in_flight);

async fn sigterm_answers_every_request_in_flight(db: Database) {
    assert_drains_on("TERM", &db).await;
}

async fn ctrl_c_answers_every_request_in_flight(db: Database) {
    assert_drains_on("INT", &db).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_stalled_sender_and_a_hung_database_cannot_hold_up_the_exit() {
    let db = Database::mysql().await;
    let proxy = Proxy::to(db.address()).await;
    let installation = Installation::new(&db.through(proxy.address()));
    let mut server = installation.settings("server.body-timeout-seconds = 600").serve().await;
    let mut stalled = begin(&server, &Webhook::event("evt_stalled")).await;
    let webhook = Webhook::event("evt_waiting");
    let mut waiting = begin(&server, &webhook).await;
    proxy.set(Fault::Hang);
    waiting.write(&webhook.body).await.unwrap();

    let signalled = Instant::now();
    server.process.signal("TERM");

    assert_eq!(waiting.reply().await.unwrap().status, 503);
    assert_eq!(stalled.reply().await.unwrap().status, 503);
    server.process.wait().await;
    assert!(signalled.elapsed() < Duration::from_secs(25), "the exit took {:?}", signalled.elapsed());
}

async fn assert_drains_on(signal: &str, db: &Database) {
    let mut server = Server::on(db).await;
    let load = Load::on([server.address()]).connections(32).start();
    load.wait_for_acknowledged(200).await;
    let slow = Webhook::event("evt_slow");
    let mut connection = begin(&server, &slow).await;

    server.process.signal(signal);
    eventually("/readyz to fail", async || {
        let ready = Request::new("GET", "/readyz").try_send(server.address()).await;
        (!ready.is_ok_and(|reply| reply.status == 200)).then_some(())
    })
    .await;
    connection.write(&slow.body).await.unwrap();

    assert_eq!(connection.reply().await.unwrap().status, 202);
    // The senders go on until it is gone, so it must end their connections itself.
    server.process.wait().await.success();
    let told = load.stop().await;
    db.assert_holds(&told).await;
    // A request written as its connection closes is never read. Each one that was read has a receipt, and an answer.
    db.assert_outcomes(&[("OK", told.count(202) + 1)]).await;
}

/// Sends a request's head, and returns once the server asks for the body.
async fn begin(server: &Server, webhook: &Webhook) -> Connection {
    let mut connection = Connection::open(server.address()).await.unwrap();
    connection.write(&webhook.request().header("Expect", "100-continue").head()).await.unwrap();
    assert_eq!(connection.reply().await.unwrap().status, 100);
    connection
}
