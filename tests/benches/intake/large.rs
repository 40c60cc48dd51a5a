//! Senders of 10 MiB bodies: many of them must not get in each other's way.

#[path = "../../suite/faults/crowd.rs"]
mod crowd;

use std::time::Duration;

use self::crowd::Crowd;
use crate::{
    rig::{Table, installation},
    runs::Runs,
};

/// Longer than a sender's wait for room and its pause after a 503 together, so that the crowd's whole cycle counts.
const RUN: Duration = Duration::from_secs(20);

pub async fn row(table: &Table, runs: &Runs) {
    table.row("10 MiB, senders: 300", "4 senders", async || (rate(runs, 300).await, rate(runs, 4).await)).await;
}

async fn rate(runs: &Runs, senders: usize) -> f64 {
    runs.on_scratch(async |db| {
        let server = installation(db).serve().await;
        let mut crowd = Crowd::start(server.address(), senders);
        tokio::time::sleep(RUN).await;
        let accepted = crowd.accepted();
        drop(crowd);
        eprintln!("{senders} senders: at most {} MiB", server.process.peak_resident_kib() >> 10);
        drop(server);
        assert!(db.count("webhook_events").await >= accepted);
        accepted as f64 / RUN.as_secs_f64()
    })
    .await
}
