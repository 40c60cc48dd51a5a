//! When cleanup runs, and who runs it.

use std::sync::Arc;

use hookproof::scheduler::WebhookNonceCleanupScheduler;
use hookproof_application::cleanup::CleanupOutcome;
use hookproof_domain::clock::{Clock, Timestamp};

use super::{Fixture, days, hours, serve};
use crate::support::{Database, Installation, eventually, on_both_stores};

const NONCES: &str = "webhook_request_nonces";

on_both_stores!(
    the_real_scheduler_fires_again_and_again,
    a_run_that_was_missed_happens_at_start,
    a_restart_repeats_no_run,
    one_cleanup_runs_at_a_time,
);

async fn the_real_scheduler_fires_again_and_again(db: Database) {
    let fixture = Fixture::new(&db, "").await;
    let _server = serve(Installation::new(&db).settings("cleanup.cron = '* * * * * *'")).await;
    for _ in 0..2 {
        fixture.add_nonces("recruitment", 3, hours(25)).await;
        eventually("the scheduled cleanup", async || (db.count(NONCES).await == 0).then_some(())).await;
    }
}

async fn a_run_that_was_missed_happens_at_start(db: Database) {
    let fixture = Fixture::new(&db, "").await;
    fixture.clock.set(time("2027-03-01T03:20:00Z"));
    fixture.run().await;
    fixture.clock.set(time("2027-03-02T09:00:00Z"));
    fixture.add_nonces("recruitment", 3, days(2)).await;

    let last_success = async || fixture.cleanup.repository.last_success().await.unwrap();
    let caught_up = async || (last_success().await == Some(fixture.clock.now())).then_some(());
    with_scheduler(&fixture, eventually("the missed run", caught_up)).await;
    assert_eq!(db.count(NONCES).await, 0);
}

async fn a_restart_repeats_no_run(db: Database) {
    let fixture = Fixture::new(&db, "").await;
    fixture.clock.set(time("2027-03-01T03:20:00Z"));
    fixture.run().await;
    fixture.add_nonces("recruitment", 3, days(2)).await;
    fixture.clock.set(time("2027-03-02T03:19:59Z"));
    let schedule = &fixture.settings.cleanup.schedule;
    let outcome = async || fixture.cleanup.execute_if(|last| schedule.is_due(last, fixture.clock.now())).await.unwrap();
    assert_eq!((outcome().await, db.count(NONCES).await), (CleanupOutcome::NotDue, 3));

    // At the scheduled time, the first instance to wake runs it and the second does not.
    fixture.clock.set(time("2027-03-02T03:20:00Z"));
    assert!(matches!(outcome().await, CleanupOutcome::Done(counts) if counts.nonces == 3));
    assert_eq!(outcome().await, CleanupOutcome::NotDue);
}

async fn one_cleanup_runs_at_a_time(db: Database) {
    let fixture = Fixture::new(&db, "").await;
    fixture.add_nonces("recruitment", 3, days(2)).await;
    let other_instance = Installation::new(&db);

    let lock = fixture.store.try_lock("cleanup").await.unwrap().unwrap();
    let mut waiting = other_instance.spawn(&["cleanup"]);
    eventually("it to wait", async || waiting.stderr().contains("Waiting for another cleanup").then_some(())).await;
    assert_eq!(fixture.cleanup.execute().await.unwrap(), CleanupOutcome::Busy);
    assert_eq!(db.count(NONCES).await, 3);

    lock.release().await;
    assert!(waiting.wait().await.success().text().contains("nonces           3\n"));
}

/// Runs the scheduler during `work`. It returns only if the scheduler then stops, with its next run hours away.
async fn with_scheduler(fixture: &Fixture, work: impl Future<Output = ()>) {
    let schedule = fixture.settings.cleanup.schedule.clone();
    let clock = Arc::new(fixture.clock.clone());
    let scheduler = WebhookNonceCleanupScheduler::new(fixture.cleanup.clone(), schedule, clock);
    let stop = tokio_util::sync::CancellationToken::new();
    tokio::join!(scheduler.run(stop.clone()), async {
        work.await;
        stop.cancel();
    });
}

fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}
