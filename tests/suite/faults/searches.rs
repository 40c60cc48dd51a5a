//! Operators' slow searches on SQLite.

use std::time::Duration;

use hookproof_domain::store::Lane;
use hookproof_infrastructure::database::{self, DatabaseUrl};
use sea_orm::{ConnectionTrait, DbBackend, Statement};

use crate::support::{Database, Load, PATIENCE, Server, Webhook, eventually};

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn searches_that_overlap_without_end_do_not_let_the_log_grow() {
    let db = Database::sqlite();
    let server = Server::on(&db).await;
    let log = format!("{}-wal", db.url().trim_start_matches("sqlite://"));
    let log_mib = || std::fs::metadata(&log).map_or(0, |file| file.len() >> 20);
    // Each has its own handle, as two commands would. Their lengths differ, so that they do not end together.
    let keep_searching = async |steps| {
        let operator = open(&db);
        loop {
            search(&operator, steps).await;
        }
    };
    let mut longest = 0;
    let watch = async {
        loop {
            longest = longest.max(log_mib());
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    let load = Load::on([server.address()]).connections(2).events(450);
    let load = load.requests(|_, event_id| Webhook::sized(event_id, 1 << 20));

    let told = tokio::select! {
        told = load.run() => told,
        _ = async { tokio::join!(keep_searching(200_000), keep_searching(330_000), watch) } => unreachable!(),
    };

    told.assert_only(&[202]);
    println!("the log reached {longest} MiB");
    assert!(longest < 300, "the log reached {longest} MiB");
    eventually("the log to shrink", async || (log_mib() <= 72).then_some(())).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn an_abandoned_search_stops_and_frees_its_connection() {
    let db = Database::sqlite();
    let operator = open(&db);
    operator.migrate().await.unwrap();

    // Searches have one connection here, and each of these would keep it for days.
    for _ in 0..3 {
        assert!(tokio::time::timeout(Duration::from_millis(200), search(&operator, 1 << 50)).await.is_err());
    }

    assert_eq!(tokio::time::timeout(PATIENCE / 2, search(&operator, 100_000)).await, Ok(100_000));
}

fn open(db: &Database) -> database::Database {
    database::Database::open(DatabaseUrl::parse(&db.url()).unwrap(), 6)
}

/// Counts to `steps` while it holds a snapshot of the events.
async fn search(operator: &database::Database, steps: i64) -> i64 {
    let sql = format!(
        "WITH RECURSIVE steps (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM steps WHERE n < {steps}) \
         SELECT COUNT(*), (SELECT MAX(id) FROM webhook_events) FROM steps"
    );
    let row = operator.reader(Lane::Report).query_one_raw(Statement::from_string(DbBackend::Sqlite, sql)).await;
    row.unwrap().unwrap().try_get_by_index(0).unwrap()
}
