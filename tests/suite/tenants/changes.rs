//! A change to a tenant holds on every instance within 2 s.

use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use futures_util::future::join_all;
use hookproof::Hookproof;
use serde_json::json;
use tokio::time::sleep;

use super::rig::*;
use crate::support::*;

on_both_stores!(
    another_instance_follows_a_tenant_from_its_first_secret_to_its_removal,
    changes_that_overlap_under_clocks_that_differ_all_arrive,
    an_instance_that_the_log_has_left_behind_reads_everything_again,
    while_changes_cannot_be_read_no_secret_verifies,
);

/// The promise itself. A slow machine may make an instance wait for a reading, but never answer by an older one.
const HOLDS_WITHIN: Duration = Duration::from_secs(2);

async fn instance(db: &Database) -> Hookproof {
    migrated(builder(&connect(db).await, SOURCE)).await
}

async fn another_instance_follows_a_tenant_from_its_first_secret_to_its_removal(db: Database) {
    let first = installation(&db, "").serve().await;
    let second = installation(&db, "").serve().await;
    let statuses = async |server: &Server| {
        let signed = |secret: &str| event("acme", &random_hex(8)).secret(secret);
        [server.send(signed("old")).await.status, server.send(signed("new")).await.status]
    };
    assert_eq!(statuses(&second).await, [401, 401]);
    let old_until = |end| json!({ "value": "old", "id": "2026", "not_after": end });
    for (secrets, expected) in [
        (Some(json!(["old"])), [202, 401]),
        (Some(json!(["new", old_until("2999-01-01T00:00:00+01:00")])), [202, 202]),
        (Some(json!(["new", old_until("2020-01-01T00:00:00Z")])), [401, 202]),
        (None, [401, 401]),
    ] {
        match secrets {
            Some(secrets) => assert_eq!(put(&first, "acme", json!({ "secrets": secrets })).await.0, 200),
            None => assert_eq!(delete(&first, "acme").await, 204),
        }
        let promised = sleep(HOLDS_WITHIN);
        assert_eq!(statuses(&first).await, expected);
        promised.await;
        assert_eq!(statuses(&second).await, expected);
    }
    assert_eq!(db.count("webhook_receipt_logs WHERE key_id = '2026'").await, 2);
    assert_eq!((delete(&second, "acme").await, db.count("webhook_tenants").await), (404, 0));
}

async fn changes_that_overlap_under_clocks_that_differ_all_arrive(db: Database) {
    let reader = instance(&db).await;
    let mut writers = Vec::new();
    for hours in [5, -5] {
        let clock = TestClock::new();
        clock.advance(TimeDelta::hours(hours));
        writers.push(migrated(builder(&connect(&db).await, SOURCE).clock(Arc::new(clock))).await);
    }
    let change = async |number: usize| {
        let name = format!("t{number}");
        writers[number % 2].set_tenant("ats", &name, tenant(&name)).await.unwrap();
        if number.is_multiple_of(3) {
            assert!(writers[1 - number % 2].remove_tenant("ats", &name).await.unwrap());
        }
    };
    join_all((0..30).map(change)).await;
    sleep(HOLDS_WITHIN).await;
    for number in 0..30_usize {
        let expected = if number.is_multiple_of(3) { 401 } else { 202 };
        assert_eq!(status(&reader, event(&format!("t{number}"), "evt_1")).await, expected, "t{number}");
    }
}

async fn an_instance_that_the_log_has_left_behind_reads_everything_again(db: Database) {
    let hookproof = instance(&db).await;
    let names: Vec<_> = (0..1100).map(|number| format!("t{number:04}")).collect();
    hookproof.set_tenants("ats", names.iter().map(|name| (name, tenant(name)))).await.unwrap();
    // As after a restore: the same numbers, for other changes.
    db.execute("DELETE FROM webhook_tenants WHERE tenant = 't0007'; UPDATE webhook_tenant_changes SET stamp = 0").await;
    sleep(HOLDS_WITHIN).await;
    for (name, expected) in [("t0000", 202), ("t0007", 401), ("t1099", 202)] {
        assert_eq!(status(&hookproof, event(name, "evt_1")).await, expected, "{name}");
    }
}

async fn while_changes_cannot_be_read_no_secret_verifies(db: Database) {
    let hookproof = instance(&db).await;
    hookproof.set_tenant("ats", "acme", tenant("acme")).await.unwrap();
    db.execute("ALTER TABLE webhook_tenant_changes RENAME TO unreadable").await;
    sleep(HOLDS_WITHIN).await;
    let both = ["acme", "nobody"].map(|name| status(&hookproof, event(name, "evt_1")));
    assert_eq!(join_all(both).await, [503, 503]);
    db.execute("ALTER TABLE unreadable RENAME TO webhook_tenant_changes").await;
    assert_eq!(status(&hookproof, event("acme", "evt_1")).await, 202);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_known_tenant_and_a_made_up_one_each_cost_one_round_trip() {
    let db = Database::mysql().await;
    let distance = Distance::to(db.address(), Duration::ZERO);
    let server = installation(&db.through(distance.address()), "").serve().await;
    for is_known in [true, false] {
        // The fewest of several, since background work has trips of its own. Each name is asked for only once.
        let mut costs = Vec::new();
        for _ in 0..20 {
            let name = random_hex(8);
            if is_known {
                set(&server, &name).await;
            }
            let before = distance.round_trips();
            assert_eq!(server.send(event(&name, "evt_1")).await.status, if is_known { 202 } else { 401 });
            costs.push(distance.round_trips() - before);
        }
        assert_eq!(costs.into_iter().min(), Some(1));
    }
}
