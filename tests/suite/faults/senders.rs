//! Thousands of senders that stall, vanish or send too much. Memory is read from Linux's `/proc`.
#![cfg(target_os = "linux")]

use std::time::Duration;

use futures_util::future::select_all;
use futures_util::{StreamExt, stream};

use crate::support::{Connection, Database, Installation, Load, Process, Request, Server, Webhook, binary, eventually};

const CONNECTIONS: usize = 2000;
const MEMORY_LIMIT_KIB: u64 = 512 << 10;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn senders_that_stall_in_large_bodies_take_bounded_memory_and_keep_nobody_out() {
    // A gigabyte in all.
    assert_served_beside_stalled_bodies(0, 10 << 20, 512 << 10).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn senders_that_stall_just_before_the_end_take_bounded_memory_and_keep_nobody_out() {
    // Together they want a little more than the whole allowance for buffered bodies, and leave no gap in it.
    assert_served_beside_stalled_bodies(0, 140 << 10, (140 << 10) - 1).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn senders_that_stall_behind_huge_headers_take_bounded_memory_and_keep_nobody_out() {
    assert_served_beside_stalled_bodies(120_000, 10 << 20, 150_000).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn stalled_bodies_give_way_to_a_valid_one_that_needs_their_room() {
    let db = Database::mysql().await;
    let server = serve(&db, "server = { body-timeout-seconds = 600, max-buffered-bytes = 16777216 }").await;
    let request = Webhook::sized("evt_never", 2 << 20).request();
    let mut stalled = Vec::new();
    for _ in 0..12 {
        let mut connection = Connection::open(server.address()).await.unwrap();
        connection.write(&[&request.head(), &request.body[..1 << 20]].concat()).await.unwrap();
        stalled.push(Box::pin(async move { connection.reply().await }));
    }

    assert_eq!(server.send(Webhook::sized("evt_large", 5 << 20)).await.status, 202);

    let (displaced, ..) = select_all(stalled).await;
    assert_eq!(displaced.unwrap().status, 503);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn senders_that_send_too_much_are_cut_off_at_the_limit() {
    let db = Database::mysql().await;
    let settings = r#"
        [sources.recruitment]
        scheme = "recruitment"
        secrets = [{ env = "RECRUITMENT_WEBHOOK_SECRET" }]
        max-body-bytes = 65536
    "#;
    let server = serve(&db, settings).await;
    let valid = Load::on([server.address()]).connections(1).start();
    let head = Webhook::new("").request().header("Transfer-Encoding", "chunked").head();

    // Each opens a chunk of a gigabyte and sends four times the limit of it.
    let greedy = open_and_write(&server, &[&head[..], b"40000000\r\n", &vec![b'x'; 256 << 10]].concat()).await;
    wait_for_receipts(&db, "BODY_TOO_LARGE").await;
    drop(greedy);

    let told = valid.stop().await;
    told.assert_only(&[202]);
    db.assert_holds(&told).await;
    assert_bounded_memory(&server);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_refused_body_that_never_ends_is_not_read_for_ever() {
    let server = Server::on(&Database::mysql().await).await;

    for (source, status) in [("recruitment", 413), ("payroll", 404)] {
        let mut connection = Connection::open(server.address()).await.unwrap();
        let head = Webhook::new("").source(source).request().header("Transfer-Encoding", "chunked").head();
        connection.write(&head).await.unwrap();
        connection.write_chunk(&vec![b'x'; (10 << 20) + 1]).await.unwrap();
        assert_eq!(connection.reply().await.unwrap().status, status);

        eventually("the server to hang up", async || connection.write_chunk(b"more").await.err()).await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn senders_that_vanish_each_get_a_receipt_and_give_their_memory_back() {
    let db = Database::mysql().await;
    let server = serve(&db, "server = { body-timeout-seconds = 600, max-buffered-bytes = 50331648 }").await;
    let request = Webhook::sized("evt_never", 17 << 10).request().header("Expect", "100-continue");

    let mut vanishing = open_and_write(&server, &[&request.head(), &request.body[..16 << 10]].concat()).await;
    for connection in &mut vanishing {
        assert_eq!(connection.reply().await.unwrap().status, 100);
    }
    vanishing.drain(..CONNECTIONS / 2).for_each(Connection::reset);
    drop(vanishing);

    wait_for_receipts(&db, "BODY_INCOMPLETE").await;
    // Unfinished bodies may hold 39 of the 48 MiB, so these two fit side by side only if 31 MiB were given back.
    let large = Webhook::sized("evt_large", 10 << 20).request();
    let mut unfinished = Connection::open(server.address()).await.unwrap();
    unfinished.write(&[&large.head(), &large.body[1..]].concat()).await.unwrap();
    assert_eq!(server.send(large).await.status, 202);
    unfinished.write(b" ").await.unwrap();
    assert_eq!(unfinished.reply().await.unwrap().status, 401);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn idle_connections_past_the_soft_limit_on_open_files_keep_nobody_out() {
    let installation = Installation::new(&Database::sqlite());
    let mut shell = installation.command("sh");
    let _server = Process::spawn(shell.args(["-c", r#"ulimit -S -n 100 && exec "$0" serve"#]).arg(binary()));
    let address = installation.address();
    let mut idle = vec![eventually("the listener", async || Connection::open(address).await.ok()).await];
    for _ in 0..200 {
        let mut connection = Connection::open(address).await.unwrap();
        assert_eq!(connection.send(&Request::new("GET", "/healthz")).await.unwrap().status, 200);
        idle.push(connection);
    }

    assert_eq!(Webhook::event("evt_1").send(address).await.status, 202);
}

async fn assert_served_beside_stalled_bodies(header_bytes: usize, stated_bytes: usize, sent_bytes: usize) {
    let db = Database::mysql().await;
    // No time-out comes to the rescue, however slowly this runs.
    let server = serve(&db, "server.body-timeout-seconds = 600").await;
    let request = Webhook::sized("evt_never", stated_bytes).request().header("X-Padding", "x".repeat(header_bytes));
    let small = Load::on([server.address()]).connections(2).start();

    let stalled = open_and_write(&server, &[&request.head(), &request.body[..sent_bytes]].concat()).await;
    // These come faster than the room can be handed on, so a body of their own size may find the line full.
    let large = Load::on([server.address()]).connections(4).events(40).retrying();
    let large = large.requests(|_, event_id| Webhook::sized(event_id, 256 << 10)).run().await;
    let mut told = small.stop().await;

    told.assert_only(&[202]);
    large.assert_only(&[202, 503]);
    assert_eq!(large.count(202), 40);
    told.attempts.extend(large.attempts);
    db.assert_holds(&told).await;
    assert_bounded_memory(&server);
    drop(stalled);
}

/// Starts a server, first lifting this process's limit on open files, which is often 1,024.
pub(super) async fn serve(db: &Database, settings: &str) -> Server {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    Installation::new(db).settings(settings).serve().await
}

/// Opens all the connections, and writes to each as much of `bytes` as the server will take.
pub(super) async fn open_and_write(server: &Server, bytes: &[u8]) -> Vec<Connection> {
    let open = async |_| {
        let mut connection = Connection::open(server.address()).await.unwrap();
        // The server may refuse the rest, or stop reading it.
        let _ = tokio::time::timeout(Duration::from_secs(5), connection.write(bytes)).await;
        connection
    };
    stream::iter(0..CONNECTIONS).map(open).buffer_unordered(250).collect().await
}

async fn wait_for_receipts(db: &Database, outcome: &str) {
    let receipts = format!("webhook_receipt_logs WHERE outcome = '{outcome}'");
    eventually("a receipt for each", async || (db.count(&receipts).await == CONNECTIONS).then_some(())).await;
}

pub(super) fn assert_bounded_memory(server: &Server) {
    let peak = server.process.peak_resident_kib();
    println!("peak memory: {} MiB", peak >> 10);
    assert!(peak < MEMORY_LIMIT_KIB);
}
