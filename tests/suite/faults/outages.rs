//! A database that fails while hookproof keeps running.

use std::time::{Duration, Instant};

use mysql_async::prelude::Queryable;
use sea_orm::sqlx::{self, Connection, SqliteConnection};

use crate::support::{
    Database, Fault, Installation, Load, PrivateMysql, Proxy, Request, RunningLoad, Server, Webhook, eventually,
};

const ANSWER_WITHIN: Duration = Duration::from_secs(5);
/// A busy machine can hold up any one answer, but not by this much. `receiving::deadline` pins the exact promise.
const HUNG: Duration = Duration::from_secs(8);

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_database_that_hangs() {
    through_a_network_fault(Fault::Hang).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn connections_that_go_silent_for_good() {
    through_a_network_fault(Fault::BlackHole).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_database_that_drops_every_connection() {
    through_a_network_fault(Fault::Drop).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn connections_that_drop_before_the_commit_arrives() {
    assert!(through_a_network_fault(Fault::DropBeforeCommit).await.commits_cut() > 0);
}

/// The dangerous one: the work is committed and hookproof cannot know. Doing it again would find its own nonce taken.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn connections_that_drop_after_the_commit_is_done() {
    assert!(through_a_network_fault(Fault::DropAfterCommit).await.commits_cut() > 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_database_that_turns_read_only() {
    let mysql = PrivateMysql::start().await;
    let db = mysql.database().await;
    let outage = Outage::under_load(Server::on(&db).await).await;

    mysql.execute("SET GLOBAL super_read_only = ON").await;
    outage.assert_unavailable().await;
    mysql.execute("SET GLOBAL read_only = OFF").await;

    outage.assert_recovery(&db).await;
}

/// MySQL waits in the commit when the disk of its binary log is full, as it does under this lock. Reads still work.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_database_whose_writes_wait() {
    let mysql = PrivateMysql::start().await;
    let db = mysql.database().await;
    let outage = Outage::under_load(Server::on(&db).await).await;

    let mut holder = mysql.connect().await;
    holder.query_drop("FLUSH TABLES WITH READ LOCK").await.unwrap();
    outage.assert_unavailable().await;
    holder.disconnect().await.unwrap();

    outage.assert_recovery(&db).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_database_that_runs_out_of_room() {
    let one_small_file = ["--innodb-file-per-table=OFF", "--innodb-data-file-path=ibdata1:12M:autoextend:max:64M"];
    let mysql = PrivateMysql::start_with(&one_small_file).await;
    let db = mysql.database().await;
    db.execute("CREATE TABLE ballast (id INT PRIMARY KEY, weight LONGBLOB)").await;
    db.execute("INSERT INTO ballast VALUES (1, REPEAT('x', 40 << 20))").await;
    let server = Server::on(&db).await;
    let load = Load::on([server.address()]).requests(|_, event_id| Webhook::sized(event_id, 64 << 10));
    let mut outage = Outage { load: load.retrying().start(), server };

    outage.load.wait_for_unavailable(32).await;
    // Small rows, such as a rejection's receipt, may still fit in pages that are already there.
    outage.assert_not_ready().await;
    db.execute("DROP TABLE ballast").await;

    outage.server.wait_until_ready().await;
    outage.assert_recovery(&db).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_sqlite_file_that_another_program_has_locked() {
    let db = Database::sqlite();
    let outage = Outage::under_load(Server::on(&db).await).await;

    let mut holder = SqliteConnection::connect(&db.url()).await.unwrap();
    eventually("the lock", async || sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut holder).await.ok()).await;
    outage.assert_unavailable().await;
    holder.close().await.unwrap();

    outage.assert_recovery(&db).await;
}

async fn through_a_network_fault(fault: Fault) -> Proxy {
    let db = Database::mysql().await;
    let proxy = Proxy::to(db.address()).await;
    let url = format!("{}?ssl-mode=disabled", db.through(proxy.address()).url());
    let outage = Outage::under_load(Installation::new(&db).env("HOOKPROOF_DATABASE__URL", url).serve().await).await;

    proxy.set(fault);
    outage.assert_unavailable().await;
    proxy.set(Fault::None);

    outage.assert_recovery(&db).await;
    proxy
}

/// A server and the retrying senders that live through its database's fault.
struct Outage {
    server: Server,
    load: RunningLoad,
}

impl Outage {
    async fn under_load(server: Server) -> Self {
        let load = Load::on([server.address()]).retrying().start();
        load.wait_for_acknowledged(50).await;
        Self { server, load }
    }

    /// With no way to write a receipt, every kind of request gets a 503, in time.
    async fn assert_unavailable(&self) {
        let expect_503 = async |request: Request| {
            let sent = Instant::now();
            let reply = self.server.send(request).await;
            assert_eq!(reply.status, 503, "{reply:?}");
            assert!(reply.header("retry-after").is_some(), "{reply:?}");
            assert!(sent.elapsed() < HUNG, "the 503 took {:?}", sent.elapsed());
            sent.elapsed()
        };
        // One after the other, so that no single stall of the machine makes both late.
        let forged = expect_503(Webhook::event("evt_forged").secret("another secret").request()).await;
        let astray = expect_503(Webhook::event("evt_astray").source("payroll").request()).await;
        assert!(forged.min(astray) < ANSWER_WITHIN, "the 503s took {forged:?} and {astray:?}");
        self.load.wait_for_unavailable(1).await;
        self.assert_not_ready().await;
    }

    async fn assert_not_ready(&self) {
        eventually("/readyz to fail", async || {
            let sent = Instant::now();
            let status = self.server.get("/readyz").await.status;
            assert!(sent.elapsed() < ANSWER_WITHIN, "/readyz took {:?}", sent.elapsed());
            (status == 503).then_some(())
        })
        .await;
        assert_eq!(self.server.get("/healthz").await.status, 200, "a restart would not mend the database");
    }

    async fn assert_recovery(mut self, db: &Database) {
        self.load.wait_for_acknowledged(50).await;
        let told = self.load.stop().await;
        self.server.wait_until_ready().await;

        told.assert_only(&[200, 202, 503]);
        assert!(told.latency(1.0) < HUNG, "an answer took {:?}", told.latency(1.0));
        db.assert_holds(&told).await;
        assert_eq!(db.count("webhook_events").await, told.acknowledged().len());
    }
}
