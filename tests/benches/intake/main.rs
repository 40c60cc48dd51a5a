//! Durable intake, measured on the real binary. Each figure is a ratio of two runs that follow each other.
//!
//! `cargo bench --bench intake [-- WORD…]` runs the rows whose names hold one of the words; all of them by default.
#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

mod baseline;
#[path = "../rig/mod.rs"]
mod rig;
mod runs;
#[path = "../../support/mod.rs"]
mod support;

use rig::{Table, seed};
use runs::{Runs, Work};

const MILLION: usize = 1_000_000;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    if let [_, role, url, address] = &std::env::args().collect::<Vec<_>>()[..]
        && role == "serve-baseline"
    {
        return baseline::serve(url, address).await;
    }
    let (runs, table, clean) = (Runs(rig::mysql().await), Table::start(), Work::default());

    for (connections, kib) in [(1, 1), (64, 1), (256, 1), (64, 32)] {
        let (name, work) = (format!("{kib} KiB, connections: {connections}"), Work { connections, kib, ..clean });
        table.row(&name, "baseline", async || (runs.on_mysql(work).await, runs.baseline(work).await)).await;
    }
    table.row("SQLite", "MySQL", async || (runs.on_sqlite(clean).await, runs.on_mysql(clean).await)).await;
    for percent in [10, 50, 100] {
        let (duplicates, forgeries) = (Work { duplicates: percent, ..clean }, Work { forged: percent, ..clean });
        for (kind, work) in [("duplicates", duplicates), ("forgeries", forgeries)] {
            let round = async || (runs.on_mysql(work).await, runs.on_mysql(clean).await);
            table.row(&format!("{percent}% {kind}"), "clean", round).await;
        }
    }
    let round = async || (runs.during_cleanup(MILLION).await, runs.on_mysql(clean).await);
    table.row("During cleanup of a million rows", "clean", round).await;
    let name = "With a million events stored";
    if table.wants(name) {
        let db = runs.migrated().await;
        seed::stored_events(&db, MILLION).await;
        table.row(name, "empty", async || (runs.on(&db, clean).await, runs.on_mysql(clean).await)).await;
    }
    if table.wants("memory") {
        let [idle, peak] = runs.memory(Work { connections: 256, ..clean }).await.map(|kib| kib as f64 / 1024.0);
        println!("\nResident memory: {idle:.0} MiB idle, at most {peak:.0} MiB with 256 connections");
    }
}
