//! How many round trips to MySQL a request costs.

use std::time::Duration;

use super::fixture::Receiver;
use crate::support::{Database, Distance, Webhook};

/// The fewest that one of several such requests cost. The others may have had to connect, or to ping after a rest.
async fn round_trips(make: impl Fn(&Receiver, usize) -> Webhook) -> usize {
    let db = Database::mysql().await;
    let distance = Distance::to(db.address(), Duration::ZERO);
    let receiver = Receiver::on(&db.through(distance.address()), "").await;
    let mut costs = Vec::new();
    receiver.answer(&receiver.event("evt_first")).await;
    for number in 0..10 {
        let before = distance.round_trips();
        receiver.answer(&make(&receiver, number)).await;
        costs.push(distance.round_trips() - before);
    }
    assert_eq!(db.count("webhook_receipt_logs").await, 11);
    costs.into_iter().min().unwrap()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_new_event_and_a_forgery_cost_one_and_a_run_of_duplicates_two_each() {
    assert_eq!(round_trips(|receiver, number| receiver.event(&format!("evt_{number}"))).await, 1);
    assert_eq!(round_trips(|receiver, _| receiver.event("evt_forged").secret("wrong")).await, 1);
    assert_eq!(round_trips(|receiver, _| receiver.event("evt_first")).await, 2);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn bodies_of_every_size_are_stored_whole_within_a_small_packet() {
    let mysql = crate::support::PrivateMysql::start_with(&["--max-allowed-packet=2M"]).await;
    let db = mysql.database().await;
    let receiver = Receiver::on(&db, "").await;
    let sizes = [0, 1, 300, 500, 700, 1000, 1023, 1024, 1500].map(|kib| kib << 10);
    let webhooks = sizes.map(|bytes| Webhook::sized(&format!("evt_{bytes}"), bytes).at(receiver.event("").time));
    futures_util::future::join_all(webhooks.iter().map(|webhook| receiver.answer(webhook))).await;

    let stored = db.bytes("SELECT body FROM webhook_event_bodies").await;
    assert!(webhooks.iter().all(|webhook| stored.contains(&Some(webhook.body.clone()))), "{} stored", stored.len());
}
