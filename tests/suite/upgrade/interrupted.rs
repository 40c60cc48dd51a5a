//! A migration that is cut off, and run again.

use std::sync::atomic::{AtomicUsize, Ordering};

use mysql_async::prelude::Queryable;
use tokio::sync::Notify;

use super::fixture::{Upgraded, open, restore};
use crate::support::{Database, eventually, on_both_stores};

on_both_stores!(a_migration_cut_off_at_any_step_is_finished_by_the_next);

async fn a_migration_cut_off_at_any_step_is_finished_by_the_next(first: Database) {
    for step in 0.. {
        let db = if first.is_mysql() { Database::mysql().await } else { Database::sqlite() };
        let record = restore(&db).await;
        if !cut_off(&db, step).await {
            return assert!(step >= 10, "only {step} steps were reported");
        }

        open(&db.url()).migrate().await.unwrap();

        let upgraded = Upgraded::serve(&db.url(), record);
        upgraded.assert_reads_as_before().await;
        assert_eq!(upgraded.drain().await, ["pending", "replayed"], "step {step}");
    }
}

/// Drops the migration when this step has begun. False if it has fewer.
async fn cut_off(db: &Database, step: usize) -> bool {
    let database = open(&db.url());
    let begun = AtomicUsize::new(0);
    let reached = Notify::new();
    let migration = database.migrate_reporting(|progress| {
        if !progress.is_reminder && begun.fetch_add(1, Ordering::Relaxed) == step {
            reached.notify_one();
        }
    });
    tokio::select! {
        biased;
        () = reached.notified() => true,
        applied = migration => applied.map(|_| false).unwrap(),
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn an_index_that_mysql_still_builds_for_a_killed_migration_is_taken_over() {
    let db = Database::mysql().await;
    open(&db.url()).migrate().await.unwrap();
    db.execute("DROP INDEX webhook_events_subject ON webhook_events").await;
    db.execute("DELETE FROM webhook_migrations WHERE version = 'm0002_second_schema'").await;
    let mut holder = db.mysql_connection().await;
    holder.query_drop("BEGIN; SELECT * FROM webhook_events").await.unwrap();
    let waiting = async |count| {
        let is_reached = async || db.sessions(|session| session.state.contains("metadata lock")).await == count;
        eventually("DDL to wait", async || is_reached().await.then_some(())).await;
    };

    let orphan = db.execute("CREATE INDEX webhook_events_subject ON webhook_events (subject)");
    let again = async {
        waiting(1).await;
        open(&db.url()).migrate().await
    };
    let release = async {
        waiting(2).await;
        holder.query_drop("COMMIT").await.unwrap();
    };
    let ((), applied, ()) = tokio::join!(orphan, again, release);

    assert_eq!(applied.unwrap(), 1);
}
