//! What the first release stored reads as it did, and can be worked on.

use chrono::TimeDelta;
use hookproof::scheduler;
use serde_json::json;

use super::fixture::{Upgraded, open, restore};
use crate::support::{Database, PrivateMysql, eventually, on_both_stores};

on_both_stores!(everything_reads_as_before_and_can_be_worked_on, a_lease_that_nobody_ends_runs_out);

async fn everything_reads_as_before_and_can_be_worked_on(db: Database) {
    work_through(&Upgraded::on(&db).await, &db).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_grants_of_the_first_release_are_enough() {
    let mysql = PrivateMysql::start().await;
    let db = mysql.database().await;
    mysql.execute(&include_str!("first_release/grants.sql").replace("hookproof.*", &format!("{}.*", db.name()))).await;
    let record = restore(&db).await;
    let url = |login: &str| db.url().replace("root", login);

    assert_eq!(open(&url("hookproof_migrate:replace-migrate-password")).migrate().await.unwrap(), 1);

    work_through(&Upgraded::serve(&url("hookproof:replace-service-password"), record), &db).await;
}

async fn a_lease_that_nobody_ends_runs_out(db: Database) {
    let upgraded = Upgraded::on(&db).await;
    assert_eq!(upgraded.drain().await, ["pending", "replayed"]);
    upgraded.clock.advance(TimeDelta::minutes(11));
    let _running = upgraded.hookproof.start();

    let mut handed = Vec::new();
    eventually("both events", async || {
        handed.extend(upgraded.drain().await);
        (handed.len() >= 2).then_some(())
    })
    .await;

    handed.sort();
    assert_eq!(handed, ["leased", "retrying"]);
    let late = json!([upgraded.record.lease]);
    assert_eq!(upgraded.post("/v1/leases/ack", json!({ "leases": late })).await["stale"], late);
}

async fn work_through(upgraded: &Upgraded, db: &Database) {
    upgraded.assert_reads_as_before().await;
    retries_are_known(upgraded, db).await;
    unfinished_events_are_handed_on(upgraded).await;
    operators_replay_recover_and_erase(upgraded).await;
    cleanup_takes_everything(upgraded, db).await;
}

async fn retries_are_known(upgraded: &Upgraded, db: &Database) {
    for name in upgraded.record.ids.keys() {
        assert_eq!(upgraded.webhook(name).send(upgraded.address).await.status, 200, "{name}");
    }
    let reused = upgraded.webhook("fresh").nonce("nonce-pending").send(upgraded.address).await;
    assert_eq!(reused.status, 401);
    assert_eq!(db.outcome(&reused).await, "NONCE_REUSED");
}

async fn unfinished_events_are_handed_on(upgraded: &Upgraded) {
    assert_eq!(upgraded.drain().await, ["pending", "replayed"]);
    let acknowledged = upgraded.post("/v1/leases/ack", json!({ "leases": [upgraded.record.lease] })).await;
    assert_eq!(acknowledged["stale"], json!([]));
    upgraded.clock.advance(TimeDelta::minutes(11));
    assert_eq!(upgraded.drain().await, ["retrying"]);
}

async fn operators_replay_recover_and_erase(upgraded: &Upgraded) {
    let ids = &upgraded.record.ids;
    let replayed = [&ids["dead"], &ids["completed"], &ids["expired"], &ids["erased-before"]];
    upgraded.post("/v1/events/replay", json!({ "id": replayed })).await;
    assert_eq!(upgraded.post("/v1/receipts/recover", json!({ "source": "recruitment" })).await["recovered"], 1);
    assert_eq!(upgraded.drain().await, ["completed", "dead", "rejected"]);
    let (_, dead) = upgraded.get(&format!("/v1/events/{}", ids["dead"])).await;
    let results: Vec<_> = dead["attempt_history"].as_array().unwrap().iter().map(|entry| &entry["result"]).collect();
    assert_eq!(results, ["failed", "dead", "completed"]);

    let erased = upgraded.post("/v1/events/erase", json!({ "id": [ids["dead"], ids["expired"]] })).await;
    assert_eq!(erased["erased"], 2);
    assert_eq!(upgraded.get(&format!("/v1/events/{}/body", ids["dead"])).await.0, 410);
}

async fn cleanup_takes_everything(upgraded: &Upgraded, db: &Database) {
    upgraded.clock.advance(TimeDelta::days(100));
    let services = upgraded.hookproof.services();
    scheduler::cleanup(&services.database, &services.settings, &services.gateways).execute().await.unwrap();
    let of_events = ["events", "deliveries", "event_bodies", "event_attempts", "event_identities"];
    let of_requests = ["request_nonces", "receipt_logs", "receipt_tallies", "kept_rejections"];
    for table in of_events.into_iter().chain(of_requests) {
        assert_eq!(db.count(&format!("webhook_{table}")).await, 0, "{table}");
    }
}
