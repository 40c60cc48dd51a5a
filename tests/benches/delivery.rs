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
#[path = "intake/seed.rs"]
#[allow(dead_code, reason = "the intake benchmark uses the rest")]
mod seed;
#[path = "../support/mod.rs"]
mod support;

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use actix_web::{App, HttpServer};
use destination::{Destination, FORWARD_SECRET};
use futures_util::future::join_all;
use hookproof::{Hookproof, Settings};
use puller::Puller;
use support::*;
use tokio::sync::mpsc;

/// Who drains the queue.
#[derive(Clone, Copy)]
enum Drain {
    Pull { consumers: usize, limit: usize },
    Forward,
}

const PULL: Drain = Drain::Pull { consumers: 4, limit: 500 };

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mut words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let (rounds, share) = if words.extract_if(.., |word| word == "quick").count() > 0 { (1, 5) } else { (3, 1) };
    let wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    let mysql = PrivateMysql::start_with(&["--innodb-buffer-pool-size=4G", "--innodb-redo-log-capacity=2G"]).await;
    println!(
        "| Work | Events/s | Measured against | Its events/s | Ratio (lowest to highest) |\n|---|--:|---|--:|--:|"
    );

    for (name, drain, events, kib) in [
        ("Pull, 4 consumers of 500", PULL, 100_000, 1),
        ("Pull, 1 consumer of 100", Drain::Pull { consumers: 1, limit: 100 }, 100_000, 1),
        ("Forward", Drain::Forward, 100_000, 1),
        ("128 KiB bodies, pull", PULL, 2500, 128),
        ("128 KiB bodies, forward", Drain::Forward, 2500, 128),
        ("SQLite, pull", PULL, 50_000, 1),
        ("SQLite, forward", Drain::Forward, 50_000, 1),
    ] {
        let round = async || {
            let db = if name.contains("SQLite") { Database::sqlite() } else { mysql.database().await };
            let filled = fill(&db, events / share, kib).await;
            let drained = drain.run(&db, events / share).await;
            mysql.execute("RESET BINARY LOGS AND GTIDS").await;
            (drained, filled)
        };
        if wanted(name) {
            compare(name, "intake", rounds, round).await;
        }
    }
    if wanted("million") {
        let (full, events) = (mysql.database().await, 50_000 / share);
        installation(&full).run(&["migrate"]).await.success();
        seed::stored_events(&full, 1_000_000 / share).await;
        let pull = async |db: &Database| {
            fill(db, events, 1).await;
            PULL.run(db, events).await
        };
        let round = async || (pull(&full).await, pull(&mysql.database().await).await);
        compare(&format!("Pull, {} completed events stored", 1_000_000 / share), "none stored", rounds, round).await;
    }
    if wanted("latency") {
        let times = latency(&mysql.database().await, 200 / share).await;
        let at = |share: f64| times[((times.len() - 1) as f64 * share) as usize].as_secs_f64() * 1e3;
        println!("\nFrom sending a request to its handler, idle: median {:.1} ms, p99 {:.1} ms", at(0.5), at(0.99));
    }
}

/// Prints the round with the median ratio.
async fn compare(name: &str, against: &str, rounds: usize, round: impl AsyncFn() -> (f64, f64)) {
    let mut results = Vec::new();
    for _ in 0..rounds {
        let (ours, theirs) = round().await;
        results.push((ours / theirs, ours, theirs));
    }
    results.sort_by(|a, b| a.0.total_cmp(&b.0));
    let ((ratio, ours, theirs), lowest, highest) = (results[rounds / 2], results[0].0, results[rounds - 1].0);
    println!("| {name} | {ours:.0} | {against} | {theirs:.0} | {ratio:.2} ({lowest:.2} to {highest:.2}) |");
}

fn url(db: &Database) -> String {
    if db.is_mysql() { format!("{}?ssl-mode=disabled", db.url()) } else { db.url() }
}

fn installation(db: &Database) -> Installation {
    Installation::new(db).env("HOOKPROOF_DATABASE__URL", url(db))
}

/// Queues events through 64 connections, and returns intake's rate.
async fn fill(db: &Database, events: usize, kib: usize) -> f64 {
    let server = installation(db).serve().await;
    let load = Load::on([server.address()]).connections(64).events(events);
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
        };
        assert_eq!((ids.len(), ids.iter().collect::<HashSet<_>>().len()), (events, events));
        assert_eq!(db.count("webhook_events WHERE status IN ('pending', 'processing', 'dead')").await, 0);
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
    let saved = async || (db.count("webhook_events WHERE status = 'processing'").await == 0).then_some(Instant::now());
    let finished = eventually("every completion to be saved", saved).await;
    let (ids, times): (_, Vec<_>) = std::iter::from_fn(|| arrivals.try_recv().ok()).unzip();
    (ids, finished - times[0])
}

/// The sorted times from sending a request until its queued handler runs, in a host on one thread.
async fn latency(db: &Database, events: usize) -> Vec<Duration> {
    let connection = hookproof::sea_orm::Database::connect(url(db)).await.unwrap();
    let settings = Settings::from_toml_with("", [("RECRUITMENT_WEBHOOK_SECRET", SECRET)]).unwrap();
    let (handle, mut handled) = mpsc::unbounded_channel();
    let handler = move |_, _| std::future::ready(handle.send(Instant::now()).map_err(Into::into));
    let hookproof = Hookproof::builder(&connection, settings).on_any("recruitment", handler).build().unwrap();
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
