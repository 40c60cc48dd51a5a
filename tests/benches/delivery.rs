//! Handing events on, measured against the intake that has just filled the same queue.
//!
//! `cargo bench --bench delivery [-- WORD…]` runs the rows whose names hold one of the words; all of them by default.
//! The word `quick` runs them once each, at a fifth of the size.
#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

#[path = "../suite/delivery/destination.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod destination;
#[path = "../suite/delivery/puller.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod puller;
mod rig;
#[path = "../support/mod.rs"]
mod support;

use std::{
    collections::HashSet,
    net::SocketAddr,
    time::{Duration, Instant},
};

use actix_web::{App, HttpServer};
use destination::{Destination, FORWARD_SECRET};
use futures_util::future::join_all;
use hookproof::{Builder, Hookproof, Settings};
use puller::Puller;
use rig::{Table, installation, seed, url};
use support::*;
use tokio::sync::mpsc;

/// Who drains the queue.
#[derive(Clone, Copy)]
enum Drain {
    Pull { consumers: usize, limit: usize },
    Forward,
    Handlers,
}

const PULL: Drain = Drain::Pull { consumers: 4, limit: 500 };

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mysql = rig::mysql().await;
    let table = Table::start();
    let share = if table.quick { 5 } else { 1 };

    for (name, drain, events, kib) in [
        ("Pull, 4 consumers of 500", PULL, 60_000, 1),
        ("Pull, 1 consumer of 100", Drain::Pull { consumers: 1, limit: 100 }, 60_000, 1),
        ("Forward", Drain::Forward, 60_000, 1),
        ("Handlers", Drain::Handlers, 20_000, 1),
        ("128 KiB bodies, handlers", Drain::Handlers, 2500, 128),
        ("128 KiB bodies, pull", PULL, 2500, 128),
        ("128 KiB bodies, forward", Drain::Forward, 2500, 128),
        ("SQLite, pull", PULL, 40_000, 1),
        ("SQLite, forward", Drain::Forward, 40_000, 1),
    ] {
        let round = async || {
            let db = if name.contains("SQLite") { Database::sqlite() } else { mysql.database().await };
            let filled = fill(&db, events / share, kib).await;
            let drained = drain.run(&db, events / share).await;
            mysql.execute("RESET BINARY LOGS AND GTIDS").await;
            (drained, filled)
        };
        table.row(name, "intake", round).await;
    }
    let name = format!("Pull, with {} completed events stored", 1_000_000 / share);
    if table.wants(&name) {
        let full = mysql.database().await;
        let events = 50_000 / share;
        installation(&full).run(&["migrate"]).await.success();
        seed::stored_events(&full, 1_000_000 / share).await;
        let pull = async |db: &Database| {
            fill(db, events, 1).await;
            PULL.run(db, events).await
        };
        let round = async || (pull(&full).await, pull(&mysql.database().await).await);
        table.row(&name, "none stored", round).await;
    }
    if table.wants("latency") {
        let times = latency(&mysql.database().await, 200 / share).await;
        let at = |share: f64| times[((times.len() - 1) as f64 * share) as usize].as_secs_f64() * 1e3;
        println!("\nFrom sending a request to its handler, idle: median {:.1} ms, p99 {:.1} ms", at(0.5), at(0.99));
    }
}

/// Queues events through 64 connections, and returns intake's rate.
async fn fill(db: &Database, events: usize, kib: usize) -> f64 {
    send(installation(db).serve().await.address(), events, kib).await
}

async fn send(to: SocketAddr, events: usize, kib: usize) -> f64 {
    let load = Load::on([to]).connections(64).events(events);
    let told = load.requests(move |_, id| Webhook::sized(id, kib << 10)).run().await;
    assert_eq!(told.count(202), events);
    told.per_second()
}

impl Drain {
    /// The rate at which the queued events are completed, once it is seen that each was handed out once.
    async fn run(self, db: &Database, events: usize) -> f64 {
        let (ids, took) = match self {
            Self::Pull { consumers, limit } => {
                let server = installation(db).with_admin().serve().await;
                let started = Instant::now();
                let ids = join_all((0..consumers).map(|_| Puller(server.admin_address()).drain(limit))).await;
                (ids.concat(), started.elapsed())
            }
            Self::Forward => forward(db, events).await,
            Self::Handlers => handle(db, events).await,
        };
        assert_eq!((ids.len(), ids.iter().collect::<HashSet<_>>().len()), (events, events));
        assert_eq!(db.count("webhook_deliveries WHERE status IN ('pending', 'processing', 'dead')").await, 0);
        events as f64 / took.as_secs_f64()
    }
}

/// The ids that arrived, and the time from the first of them to the last completion.
async fn forward(db: &Database, events: usize) -> (Vec<String>, Duration) {
    let (port, (arrive, mut arrivals)) = (Port::reserve(), mpsc::unbounded_channel());
    let _destination = Destination::start(port.address(), move |seen| {
        _ = arrive.send((seen.headers["webhook-id"].to_str().unwrap().to_owned(), Instant::now()));
        std::future::ready(200)
    })
    .await;
    let settings = Destination::settings(&format!("http://{}", port.address()), "", "");
    let _server = installation(db).settings(settings).env("FORWARD_SECRET", FORWARD_SECRET).serve().await;
    eventually("every event to arrive", async || (arrivals.len() >= events).then_some(())).await;
    let saved =
        async || (db.count("webhook_deliveries WHERE status = 'processing'").await == 0).then_some(Instant::now());
    let finished = eventually("every completion to be saved", saved).await;
    let (ids, times): (_, Vec<_>) = std::iter::from_fn(|| arrivals.try_recv().ok()).unzip();
    (ids, finished - times[0])
}

/// The library on a pool of sea-orm's default size, ten.
async fn host(db: &Database) -> Builder {
    let connection = hookproof::sea_orm::Database::connect(url(db)).await.unwrap();
    Hookproof::builder(&connection, Settings::from_toml_with("", [("RECRUITMENT_WEBHOOK_SECRET", SECRET)]).unwrap())
}

/// The ids that queued handlers took, each in a transaction of its own, and how long that took.
async fn handle(db: &Database, events: usize) -> (Vec<String>, Duration) {
    let (handle, mut handled) = mpsc::unbounded_channel();
    let handler = move |_, event: hookproof::Delivery| std::future::ready(handle.send(event.id).map_err(Into::into));
    let hookproof = host(db).await.on_any("recruitment", handler).build().unwrap();
    let started = Instant::now();
    let running = hookproof.start();
    let mut ids = Vec::new();
    while ids.len() < events {
        ids.push(handled.recv().await.unwrap().to_string());
    }
    running.shutdown().await;
    (ids, started.elapsed())
}

/// The sorted times from sending a request until its queued handler runs, in a host on one thread.
async fn latency(db: &Database, events: usize) -> Vec<Duration> {
    let (handle, mut handled) = mpsc::unbounded_channel();
    let handler = move |_, _| std::future::ready(handle.send(Instant::now()).map_err(Into::into));
    let hookproof = host(db).await.on_any("recruitment", handler).build().unwrap();
    hookproof.migrate().await.unwrap();
    let running = hookproof.start();
    let server = HttpServer::new(move || App::new().configure(hookproof.routes())).bind("127.0.0.1:0").unwrap();
    let address = server.addrs()[0];
    tokio::spawn(server.disable_signals().run());

    let mut times = Vec::new();
    for number in 0..events {
        tokio::time::sleep(Duration::from_millis(rand::random_range(20..100))).await;
        let sent = Instant::now();
        assert_eq!(Webhook::sized(&number.to_string(), 1024).send(address).await.status, 202);
        times.push(handled.recv().await.unwrap() - sent);
    }
    running.shutdown().await;
    times.sort_unstable();
    times
}
