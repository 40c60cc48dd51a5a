//! Split batches on the real binary.

use std::ops::Range;

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::future::join_all;
use serde_json::{Value, json};

use super::{LISTS, Sender, zeros};
use crate::support::*;

on_both_stores!(
    one_bad_item_of_500_dies_alone,
    items_seen_before_are_skipped_and_only_new_ones_are_counted,
    the_largest_batch_is_split_and_a_larger_one_is_stored_whole,
    overlapping_batches_at_once_store_each_item_once,
    batches_that_each_fill_a_group_share_no_transaction,
    a_recovery_and_its_dry_run_count_the_new_items,
    an_empty_batch_is_a_handshake,
);

fn installation(db: &Database, preset: &str) -> Installation {
    let source = format!("scheme = '{preset}'\nsecrets = [{{ env = 'KEY' }}]\nsplit = true\nretry-delays = []");
    let installation = Installation::new(db).with_admin().env("KEY", Sender::of(preset).secret);
    installation.settings(format!("[sources.{preset}]\n{source}"))
}

fn item(number: usize) -> Value {
    json!({ "sg_event_id": format!("s{number}"), "webhookEventId": format!("w{number}"), "event": "open" })
}

fn sendgrid(numbers: impl IntoIterator<Item = usize>) -> Request {
    Sender::of("sendgrid").sign(Value::from_iter(numbers.into_iter().map(item)).to_string(), unix_now())
}

fn line(numbers: Range<usize>) -> Request {
    Sender::of("line").sign(json!({ "events": Value::from_iter(numbers.map(item)) }).to_string(), unix_now())
}

async fn post(server: &Server, path: &str, body: Value) -> Value {
    let reply = server.admin_post(path).body(body.to_string()).send().await.unwrap();
    serde_json::from_str(&reply.error_for_status().unwrap().text().await.unwrap()).unwrap()
}

/// Claims all that is due.
async fn claim(server: &Server, source: &str) -> Vec<Value> {
    let mut events = Vec::new();
    loop {
        let mut claimed = post(server, &format!("/v1/sources/{source}/claim"), json!({ "limit": 1000 })).await;
        match claimed["events"].as_array_mut().unwrap() {
            none if none.is_empty() => return events,
            some => events.append(some),
        }
    }
}

async fn one_bad_item_of_500_dies_alone(db: Database) {
    let server = installation(&db, "sendgrid").serve().await;
    assert_eq!(server.send(sendgrid(0..500)).await.status, 202);

    let mut events = claim(&server, "sendgrid").await;
    events.sort_by_key(|event| event["id"].to_string());
    let body = |event: &Value| BASE64_STANDARD.decode(event["body_base64"].as_str().unwrap()).unwrap();
    assert!(events.iter().map(body).eq((0..500).map(|number| item(number).to_string().into_bytes())));
    let bad = events.remove(250);
    let leases = Value::from_iter(events.iter().map(|event| event["lease"].clone()));
    post(&server, "/v1/leases/ack", json!({ "leases": leases })).await;
    post(&server, "/v1/leases/nack", json!({ "leases": [bad["lease"]] })).await;

    let dead = server.json(&["events", "list", "--status", "dead"]).await;
    assert_eq!((dead.len(), &dead[0]["event_id"]), (1, &json!("s250")));
    assert_eq!(server.json(&["events", "list", "--status", "completed", "--limit", "1000"]).await.len(), 499);
    assert_eq!(server.json(&["receipts", "list"]).await.len(), 1);
}

async fn items_seen_before_are_skipped_and_only_new_ones_are_counted(db: Database) {
    let server = installation(&db, "sendgrid").serve().await;
    for (numbers, status, receipt) in [
        (vec![1, 2, 1], 202, ["OK", "new items: 2 of 3"]),
        (vec![2, 3], 202, ["OK", "new items: 1 of 2"]),
        (vec![3, 1], 200, ["DUPLICATE", "new items: 0 of 2"]),
    ] {
        let reply = server.send(sendgrid(numbers)).await;
        assert_eq!(reply.status, status);
        assert_eq!(db.receipt(&reply, "outcome, detail").await, receipt);
    }
    assert_eq!(claim(&server, "sendgrid").await.len(), 3);
    let metrics = server.admin_get("/metrics").send().await.unwrap().text().await.unwrap();
    let series = metrics.lines().find(|line| line.contains("events_total{") && line.contains("open")).unwrap();
    assert!(series.ends_with(" 3"), "{series}");
}

async fn the_largest_batch_is_split_and_a_larger_one_is_stored_whole(db: Database) {
    let server = installation(&db, "sendgrid").serve().await;
    server.send(sendgrid([7])).await;

    let largest = server.send(sendgrid(0..5000)).await;
    let larger = server.send(sendgrid(5000..10_001)).await;

    assert_eq!(db.receipt(&largest, "outcome, detail").await, ["OK", "new items: 4999 of 5000"]);
    let whole = "stored whole, not split at body:*: the batch is over the limit of 5000 items";
    assert_eq!(db.receipt(&larger, "outcome, detail").await, ["OK", whole]);
    assert_eq!(server.json(&["events", "list", "--limit", "1"]).await[0]["id"], larger.request_id());
    assert_eq!(db.count("webhook_events").await, 5001);
}

async fn overlapping_batches_at_once_store_each_item_once(db: Database) {
    let server = installation(&db, "line").serve().await;
    let until_taken = async |start: usize| {
        // A busy machine may answer 503, and then the sender tries again.
        eventually("a 200", async || (server.send(line(start..start + 100)).await.status == 200).then_some(())).await
    };
    join_all((0..12).map(|batch| until_taken(batch * 50))).await;

    let mut ids: Vec<_> = claim(&server, "line").await.iter().map(|event| event["event_id"].to_string()).collect();
    assert_eq!(ids.len(), 650);
    ids.sort();
    ids.dedup();
    assert_eq!(ids.len(), 650);
}

async fn batches_that_each_fill_a_group_share_no_transaction(db: Database) {
    let server = Installation::new(&db).settings(LISTS).serve().await;
    let until_taken = async |count: usize| {
        let send = async || (server.send(Webhook::new(zeros(count))).await.status == 202).then_some(());
        eventually("a 202", send).await
    };
    join_all((256..266).map(until_taken)).await;

    // The nonces of one transaction have one time.
    let times = db.column("SELECT COUNT(*) FROM webhook_request_nonces GROUP BY received_at").await;
    assert!(times.len() >= 10 && times.iter().all(|nonces| nonces == "1"), "{times:?}");
}

async fn a_recovery_and_its_dry_run_count_the_new_items(db: Database) {
    let mut server = installation(&db, "line").env("KEY", "mistyped").serve().await;
    for numbers in [0..600, 300..900, 10..20, 890..910] {
        assert_eq!(server.send(line(numbers)).await.status, 401);
    }
    server.set_env("KEY", Sender::of("line").secret);

    for more in [&["--dry-run"][..], &[]] {
        let report = server.json(&[&["receipts", "recover", "--source", "line"], more].concat()).await.remove(0);
        assert_eq!(["examined", "recovered", "duplicates"].map(|count| report[count].clone()), [4, 910, 1]);
    }
    assert_eq!(claim(&server, "line").await.len(), 910);
}

async fn an_empty_batch_is_a_handshake(db: Database) {
    let server = installation(&db, "line").serve().await;
    let reply = server.send(line(0..0)).await;
    assert_eq!(reply.status, 200);
    let receipts = db.rows("SELECT outcome, detail FROM webhook_receipt_logs").await;
    assert_eq!(receipts, [["HANDSHAKE", "the batch is empty, so there is no event"]]);
    assert!(claim(&server, "line").await.is_empty());
}
