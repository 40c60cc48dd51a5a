//! The examples, as programs.

use super::host::host_url;
use crate::support::*;

async fn start(installation: &Installation) -> Process {
    let mut process = Process::spawn(&mut installation.command(example("recruitment")));
    eventually("the example to be ready", async || {
        assert_eq!(process.exited(), None, "the example ended");
        Request::new("GET", "/readyz").try_send(installation.address()).await.ok().filter(|reply| reply.status == 200)
    })
    .await;
    process
}

fn installation(db: &Database) -> Installation {
    Installation::new(db).without_env("HOOKPROOF_DATABASE__URL").env("DATABASE_URL", host_url(db))
}

/// Every fourth event goes inline.
fn request(number: usize, event_id: &str) -> Request {
    let request = Webhook::event(event_id).request();
    if number.is_multiple_of(4) { Request { path: "/inline/recruitment".into(), ..request } } else { request }
}

async fn assert_each_is_recorded_once(db: &Database, told: &Told) {
    let drained = async || (db.count("webhook_deliveries WHERE due_at IS NOT NULL").await == 0).then_some(());
    eventually("the queue to drain", drained).await;
    let mut recorded = db.column("SELECT event_id FROM contact_events").await;
    recorded.sort_unstable();
    assert_eq!(recorded, Vec::from_iter(told.acknowledged()));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn killed_twenty_times_under_load_it_records_each_acknowledged_event_once() {
    let db = Database::mysql().await;
    let installation = installation(&db);
    let mut process = start(&installation).await;
    let load = Load::on([installation.address()]).connections(4).retrying().requests(request).start();
    for _ in 0..20 {
        load.wait_for_acknowledged(rand::random_range(20..60)).await;
        process.kill();
        process = start(&installation).await;
    }
    let told = load.stop().await;

    // As if the leases, and any delays after them, had passed.
    process.kill();
    eventually("the last transactions to end", async || (db.sessions(|_| true).await == 0).then_some(())).await;
    db.execute("UPDATE webhook_deliveries SET due_at = due_at - INTERVAL 1 DAY WHERE due_at > '2000-01-01'").await;
    let _process = start(&installation).await;
    assert_each_is_recorded_once(&db, &told).await;
    assert!(db.count("webhook_event_attempts WHERE result = 'expired'").await > 0, "no kill met a busy worker");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn it_runs_on_sqlite_beside_its_own_migrations_and_stops_cleanly() {
    let db = Database::sqlite();
    let installation = installation(&db);
    let mut process = start(&installation).await;
    let told = Load::on([installation.address()]).connections(4).events(40).retrying().requests(request).run().await;
    assert_each_is_recorded_once(&db, &told).await;
    assert_eq!(db.column("SELECT version FROM seaql_migrations").await, ["create_contact_events"]);
    process.signal("TERM");
    process.wait().await.success();
}

#[test]
fn the_manual_shows_the_minimal_example_as_it_is() {
    let read = |path| std::fs::read_to_string(workspace_root().join(path)).unwrap();
    let program = read("presentation/app/examples/minimal.rs");
    for page in ["README.md", "docs/embedding.md"] {
        assert!(read(page).contains(&program[program.find("use ").unwrap()..]), "{page}");
    }
}
