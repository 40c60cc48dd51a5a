//! The fixtures that the other tests trust.

use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use crate::support::{Database, PATIENCE, PrivateMysql, Process, eventually, on_both_stores};

on_both_stores!(plain_sql_reads_the_same_on_either_store);

async fn plain_sql_reads_the_same_on_either_store(db: Database) {
    db.execute("CREATE TABLE t (n INT, s TEXT, b BLOB); INSERT INTO t VALUES (7, 'é', X'FF00'), (-1, '', NULL)").await;

    assert_eq!(db.rows("SELECT n, s, b IS NULL FROM t ORDER BY n").await, [["-1", "", "1"], ["7", "é", "0"]]);
    assert_eq!(db.bytes("SELECT b FROM t ORDER BY n").await, [None, Some(vec![0xff, 0])]);
}

#[tokio::test]
async fn a_private_mysql_flushes_at_every_commit() {
    let mysql = PrivateMysql::start().await;
    let db = mysql.database().await;

    assert_eq!(db.rows("SELECT @@innodb_flush_log_at_trx_commit, @@log_bin, @@sync_binlog").await, [["1", "1", "1"]]);
}

#[tokio::test]
async fn a_killed_test_process_leaves_no_server_and_no_folder() {
    const VICTIM: &str = "HOOKPROOF_TEST_IS_THE_VICTIM";
    if std::env::var_os(VICTIM).is_some() {
        let mysql = PrivateMysql::start().await;
        let folder = mysql.database().await.column("SELECT @@datadir").await.remove(0);
        eprintln!("{} {folder} is running", mysql.address());
        tokio::time::sleep(PATIENCE).await;
        panic!("nobody killed this process");
    }

    // The victim is this very test, in a second process.
    let mut command = Command::new(std::env::current_exe().unwrap());
    let mut victim = Process::spawn(command.args(["a_killed_test_process", "--nocapture"]).env(VICTIM, "1"));
    let announced = async || victim.stderr().strip_suffix(" is running\n").map(str::to_owned);
    let announcement = eventually("its server", announced).await;
    let (address, folder) = announcement.split_once(' ').unwrap();
    let left = || (TcpStream::connect(address).is_ok(), Path::new(folder).exists());
    assert_eq!(left(), (true, true));

    victim.kill();

    eventually("both to go", async || (left() == (false, false)).then_some(())).await;
}
