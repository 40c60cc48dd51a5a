//! Starting while another process holds the lock on migrating.

use hookproof_infrastructure::database::{self, DatabaseUrl};

use crate::support::{Database, Fault, Installation, Proxy, Webhook, eventually, on_both_stores};

on_both_stores!(with_nothing_missing_the_lock_keeps_nobody_waiting, a_wait_for_the_lock_is_logged_and_ends_with_it);

async fn with_nothing_missing_the_lock_keeps_nobody_waiting(db: Database) {
    let here = Installation::new(&db);
    here.run(&["migrate"]).await.success();
    let _lock = open(&db).try_lock("migrate").await.unwrap().unwrap();

    assert_eq!(here.run(&["migrate"]).await.success().text(), "The database is up to date.\n");
    assert_eq!(here.serve().await.send(Webhook::event("evt_1")).await.status, 202);
}

async fn a_wait_for_the_lock_is_logged_and_ends_with_it(db: Database) {
    let here = Installation::new(&db);
    here.run(&["migrate"]).await.success();
    db.execute("DELETE FROM webhook_migrations").await;
    let lock = open(&db).try_lock("migrate").await.unwrap().unwrap();

    let server = here.spawn(&["serve"]);
    let logged = async |text| eventually(text, async || server.stderr().contains(text).then_some(())).await;
    logged("waiting for the migration lock").await;
    assert_eq!(db.count("webhook_migrations").await, 0);
    lock.release().await;

    logged("listening").await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_locks_of_a_holder_that_vanished_end_and_those_of_a_living_one_do_not() {
    let db = Database::mysql().await;
    let network = Proxy::to(db.address()).await;
    let _living = open(&db).try_lock("cleanup").await.unwrap().unwrap();
    // The living one has been quiet for longer, so without its heartbeat it would be the first to go.
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    let _vanished = open(&db.through(network.address())).try_lock("migrate").await.unwrap().unwrap();

    // MySQL's end of the connection stays open and hears nothing.
    network.set(Fault::Hang);

    let output = Installation::new(&db).run(&["migrate"]).await.success();
    assert!(output.text().starts_with("Applied") && output.stderr.contains("waiting for"), "{output:?}");
    assert!(open(&db).try_lock("cleanup").await.unwrap().is_none());
}

fn open(db: &Database) -> database::Database {
    database::Database::open(DatabaseUrl::parse(&db.url()).unwrap(), 16)
}
