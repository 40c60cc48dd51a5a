//! Durable intake, measured on the real binary. Each figure is a ratio of two runs that follow each other.
//!
//! `cargo bench --bench intake [-- WORD…]` runs the rows whose names hold one of the words; all of them by default.
#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

mod baseline;
mod inline;
mod large;
#[path = "../rig/mod.rs"]
mod rig;
mod runs;
#[path = "../../support/mod.rs"]
mod support;
mod tenants;

use rig::{Table, seed};
use runs::{Runs, Work};

const MILLION: usize = 1_000_000;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    match &std::env::args().collect::<Vec<_>>()[..] {
        [_, role, url, address] if role == "serve-baseline" => return baseline::serve(url, address).await,
        [_, role, url, address] if role == "serve-inline" => return inline::serve(url, address).await,
        _ => {}
    }
    let runs = Runs::on_server(rig::mysql().await);
    let table = Table::start();
    let clean = Work::default();

    for (place, far) in [("Loopback", false), ("1 ms away", true)] {
        let clean = Work { far, ..clean };
        for (connections, kib) in [(1, 1), (64, 1), (256, 1), (64, 20), (64, 128)] {
            let work = Work { connections, kib, ..clean };
            let round = async || (runs.on_mysql(work).await, runs.baseline(work).await);
            table.row(&format!("{place}, {kib} KiB, connections: {connections}"), "baseline", round).await;
        }
        for (connections, kib) in [(1, 1), (64, 1), (64, 128)] {
            let work = Work { connections, kib, ..clean };
            let round = async || (runs.inline(work).await, runs.baseline(work).await);
            table.row(&format!("{place}, inline call, {kib} KiB, connections: {connections}"), "baseline", round).await;
        }
        for percent in [1, 10, 50, 100] {
            let duplicates = Work { duplicates: percent, ..clean };
            let forgeries = Work { forged: percent, ..clean };
            for (kind, work) in [("duplicates", duplicates), ("forgeries", forgeries)] {
                let round = async || (runs.on_mysql(work).await, runs.on_mysql(clean).await);
                table.row(&format!("{place}, {percent}% {kind}"), "clean", round).await;
            }
        }
    }
    table.row("SQLite", "MySQL", async || (runs.on_sqlite(clean).await, runs.on_mysql(clean).await)).await;
    let round = async || (runs.during_cleanup(MILLION).await, runs.on_mysql(clean).await);
    table.row("During cleanup of a million rows", "clean", round).await;
    for (pool, mib) in [("4 GiB", 4096), ("128 MiB", 128)] {
        let name = format!("With a million events stored, buffer pool of {pool}");
        if table.wants(&name) {
            let runs = Runs::on_server(rig::mysql_with_buffer_pool(mib).await);
            let db = runs.migrated().await;
            seed::stored_events(&db, MILLION).await;
            table.row(&name, "empty", async || (runs.on(&db, clean).await, runs.on_mysql(clean).await)).await;
        }
    }
    large::row(&table, &runs).await;
    tenants::row(&table, &runs).await;
    if table.wants("memory") {
        let [idle, peak] = runs.memory(Work { connections: 256, ..clean }).await.map(|kib| kib as f64 / 1024.0);
        println!("\nResident memory: {idle:.0} MiB idle, at most {peak:.0} MiB with 256 connections");
    }
}
