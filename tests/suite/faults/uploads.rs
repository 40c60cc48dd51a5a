//! Many large bodies at once, and connections that only sit there.
#![cfg(target_os = "linux")]

use std::time::{Duration, Instant};

use super::crowd::Crowd;
use super::senders::{assert_bounded_memory, open_and_write, serve};
use crate::support::{Connection, Database, Load, Request, Server, Webhook, eventually};

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_crowd_of_large_senders_is_served_in_bounded_memory_beside_idle_connections() {
    let db = Database::mysql().await;
    let server = serve(&db, "").await;
    let _idle = idle_after_huge_headers(&server).await;

    let mut crowd = Crowd::start(server.address(), 300);
    // More than the room holds at once, so it has been handed on.
    let accepted = eventually("40 events", async || Some(crowd.accepted()).filter(|count| *count >= 40)).await;
    drop(crowd);

    assert!(db.count("webhook_events WHERE bytes > 10000000").await >= accepted);
    assert_bounded_memory(&server);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_large_body_needs_no_retry_while_stalling_senders_pour_in() {
    let db = Database::mysql().await;
    let server = serve(&db, "server = { body-timeout-seconds = 600, max-buffered-bytes = 33554432 }").await;
    let request = Webhook::sized("evt_never", 10 << 20).request();
    let beginning = [&request.head(), &request.body[..256 << 10]].concat();
    let mut stalled = open_and_write(&server, &[&request.head(), &b"{"[..]].concat()).await;
    let mut stall = async |count| {
        for _ in 0..count {
            let mut connection = Connection::open(server.address()).await.unwrap();
            // The server may hang up on it.
            _ = connection.write(&beginning).await;
            stalled.push(connection);
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    };
    // Together they have sent twice what large bodies may hold.
    stall(100).await;

    let valid = Load::on([server.address()]).connections(1).events(5);
    let valid = valid.requests(|_, event_id| Webhook::sized(event_id, 3 << 20)).run();
    let (told, ()) = tokio::join!(valid, stall(200));

    told.assert_only(&[202]);
    db.assert_holds(&told).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn idle_connections_with_huge_buffers_are_closed_and_one_in_use_is_not() {
    let server = serve(&Database::sqlite(), "").await;
    let mut in_use = Connection::open(server.address()).await.unwrap();
    let health = Request::new("GET", "/healthz");
    let keep_using = async {
        loop {
            assert_eq!(in_use.send(&health).await.unwrap().status, 200);
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };

    let idle = tokio::select! {
        idle = idle_after_huge_headers(&server) => idle,
        () = keep_using => unreachable!(),
    };

    // Their heads alone come to 230 MiB.
    let peak = server.process.peak_resident_kib() >> 10;
    assert!(peak < 200, "{peak} MiB for {} connections", idle.len());
}

#[tokio::test]
async fn an_idle_connection_is_kept_for_as_long_as_the_settings_say() {
    let server = serve(&Database::sqlite(), "server.keep-alive-seconds = 2").await;
    let mut connection = Connection::open(server.address()).await.unwrap();
    let asked = Instant::now();
    assert_eq!(connection.send(&Request::new("GET", "/healthz")).await.unwrap().status, 200);

    let end = connection.reply().await.unwrap_err();

    assert_eq!(end.kind(), std::io::ErrorKind::UnexpectedEof);
    // actix reads the time from a clock that it sets twice a second.
    assert!((1..60).contains(&asked.elapsed().as_secs()), "{:?}", asked.elapsed());
}

async fn idle_after_huge_headers(server: &Server) -> Vec<Connection> {
    let request = Request::new("GET", "/healthz").header("X-Padding", "x".repeat(120_000));
    let mut idle = Vec::new();
    for _ in 0..2000 {
        let mut connection = Connection::open(server.address()).await.unwrap();
        assert_eq!(connection.send(&request).await.unwrap().status, 200);
        idle.push(connection);
    }
    idle
}
