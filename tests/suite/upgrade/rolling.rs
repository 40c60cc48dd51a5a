//! Beside instances of the first release, whose statements stand in for them.

use std::time::Duration;

use mysql_async::prelude::Queryable;

use super::fixture::{Upgraded, restore};
use crate::support::{Database, Installation, eventually, eventually_within, on_both_stores};

on_both_stores!(what_an_old_instance_accepts_after_the_migration_is_handed_on);

async fn what_an_old_instance_accepts_after_the_migration_is_handed_on(db: Database) {
    let upgraded = Upgraded::on(&db).await;
    assert_eq!(upgraded.drain().await, ["pending", "replayed"]);
    let _running = upgraded.hookproof.start();

    for number in 0..2 {
        db.execute(&old_intake(number)).await;
        let claim = async || Some(upgraded.drain().await).filter(|names| !names.is_empty());
        assert_eq!(eventually_within(Duration::from_secs(15), "the event", claim).await, [format!("late-{number}")]);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn ddl_that_meets_an_open_transaction_gives_way_to_intake_and_says_so() {
    let db = Database::mysql().await;
    restore(&db).await;
    let mut holder = db.mysql_connection().await;
    holder.query_drop("BEGIN; SELECT * FROM webhook_events").await.unwrap();
    let here = Installation::new(&db).settings("log.level = 'off'");
    let mut migration = here.spawn(&["migrate"]);

    for number in 0..2 {
        let waits = async || db.sessions(|session| session.state.contains("metadata lock")).await > 0;
        eventually("DDL to wait", async || waits().await.then_some(())).await;
        // As long as intake waits before it answers 503.
        db.execute(&format!("SET SESSION lock_wait_timeout = 4; {}", old_intake(number))).await;
    }
    eventually("progress", async || migration.stderr().contains("Migrating for").then_some(())).await;
    holder.query_drop("COMMIT").await.unwrap();

    assert_eq!(migration.wait().await.success().text(), "Applied 1 migration.\n");
    assert_eq!(db.count("webhook_deliveries JOIN webhook_events USING (id) WHERE event_id LIKE 'late-%'").await, 2);
}

/// An event as the first release stores it: with none of the later columns, and no delivery.
fn old_intake(number: u8) -> String {
    let id = format!("X'01a2e121900070008000{number:012x}'");
    format!(
        "INSERT INTO webhook_event_bodies (id, headers, body) VALUES ({id}, X'', X'7b7d'); \
         INSERT INTO webhook_events (id, source, event_id, bytes, received_at, status, due_at) \
         SELECT {id}, source, 'late-{number}', 2, received_at, 'pending', received_at \
         FROM webhook_events WHERE event_id = 'pending'"
    )
}
