//! Durable intake, measured on the real binary. Each figure is a ratio of two runs that follow each other.
//!
//! `cargo bench --bench intake [-- WORD…]` runs the rows whose names hold one of the words; all of them by default.
#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

mod baseline;
mod rig;
mod seed;
#[path = "../../support/mod.rs"]
mod support;

use rig::{Rig, Work};

const ROUNDS: usize = 3;
const MILLION: usize = 1_000_000;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    if let [role, url, address] = &words[..]
        && role == "serve-baseline"
    {
        return baseline::serve(url, address).await;
    }
    let wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    let (rig, clean) = (Rig::start().await, Work::default());
    let clean_rate = async || rig.on_mysql(clean).await;
    println!(
        "| Work | Requests/s | Measured against | Its requests/s | Ratio (lowest to highest) |\n|---|--:|---|--:|--:|"
    );

    for (connections, kib) in [(1, 1), (64, 1), (256, 1), (64, 32), (64, 128)] {
        let (name, work) = (format!("{kib} KiB, connections: {connections}"), Work { connections, kib, ..clean });
        if wanted(&name) {
            compare(&name, async || rig.on_mysql(work).await, "baseline", async || rig.baseline(work).await).await;
        }
    }
    if wanted("SQLite") {
        compare("SQLite", async || rig.on_sqlite(clean).await, "MySQL", clean_rate).await;
    }
    for percent in [10, 50, 90, 100] {
        let mixes =
            [("duplicates", Work { duplicates: percent, ..clean }), ("forgeries", Work { forged: percent, ..clean })];
        for (kind, work) in mixes.into_iter().filter(|(kind, _)| wanted(kind)) {
            compare(&format!("{percent}% {kind}"), async || rig.on_mysql(work).await, "clean", clean_rate).await;
        }
    }
    if wanted("stored") {
        let db = rig.migrated().await;
        seed::stored_events(&db, 2 * MILLION).await;
        compare("Two million events stored", async || rig.on(&db, clean).await, "empty", clean_rate).await;
    }
    if wanted("cleanup") {
        compare("During cleanup of a million rows", async || rig.during_cleanup(MILLION).await, "clean", clean_rate)
            .await;
    }
    if wanted("memory") {
        let [idle, peak] = rig.memory(Work { connections: 256, ..clean }).await.map(|kib| kib as f64 / 1024.0);
        println!("\nResident memory: {idle:.0} MiB idle, at most {peak:.0} MiB with 256 connections");
    }
}

/// Prints the round with the median ratio.
async fn compare(name: &str, measured: impl AsyncFn() -> f64, against: &str, reference: impl AsyncFn() -> f64) {
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let (theirs, ours) = (reference().await, measured().await);
        rounds.push((ours / theirs, ours, theirs));
    }
    rounds.sort_by(|a, b| a.0.total_cmp(&b.0));
    let ((ratio, ours, theirs), lowest, highest) = (rounds[ROUNDS / 2], rounds[0].0, rounds[ROUNDS - 1].0);
    println!("| {name} | {ours:.0} | {against} | {theirs:.0} | {ratio:.2} ({lowest:.2} to {highest:.2}) |");
}
