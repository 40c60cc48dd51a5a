//! The fixtures that the other tests trust.

use crate::support::{Database, PrivateMysql, on_both_stores};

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
