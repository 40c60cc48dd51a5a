//! Servers and accounts that cannot serve: `check`, `migrate` and `serve` all say why.

use mysql_async::prelude::Queryable;

use super::assert_refused;
use crate::support::{Database, Installation, PrivateMysql};

#[tokio::test]
async fn a_server_that_takes_no_writes_is_refused_before_and_after_migrating() {
    let mysql = PrivateMysql::start().await;
    let here = Installation::new(&mysql.database().await);

    for _ in 0..2 {
        for (setting, mend, cause) in [
            ("binlog_format = 'STATEMENT'", "binlog_format = 'ROW'", "binlog_format is STATEMENT"),
            ("super_read_only = ON", "read_only = OFF", "read-only (super_read_only is ON)"),
            ("read_only = ON", "read_only = OFF", "read-only (read_only is ON)"),
            ("transaction_read_only = ON", "transaction_read_only = OFF", "read-only (transaction_read_only is ON)"),
        ] {
            mysql.execute(&format!("SET GLOBAL {setting}")).await;
            assert_all_refuse(&here, cause).await;
            mysql.execute(&format!("SET GLOBAL {mend}")).await;
        }
        here.run(&["migrate"]).await.success();
    }

    // Looking at a replica does no harm.
    mysql.execute("SET GLOBAL super_read_only = ON").await;
    here.run(&["receipts", "list"]).await.success();
}

#[tokio::test]
async fn an_account_that_cannot_serve_is_refused_with_the_cause() {
    let mysql = PrivateMysql::start().await;
    let db = mysql.database().await;
    let all = "SELECT, INSERT, UPDATE, DELETE";
    mysql.execute(&format!("CREATE USER late IDENTIFIED BY 'hush'; GRANT {all} ON {}.* TO late", db.name())).await;
    let warns = async || as_user(&db, "late").run(&["check"]).await.success().text().contains("may not change tables");
    assert!(warns().await);
    Installation::new(&db).run(&["migrate"]).await.success();
    assert!(!warns().await);

    for (user, account, grants, cause) in [
        ("locked", "IDENTIFIED BY 'hush' ACCOUNT LOCK", all, "Account is locked"),
        ("expired", "IDENTIFIED BY 'hush' PASSWORD EXPIRE", all, "password has expired"),
        ("mistyped", "IDENTIFIED BY 'another'", all, "Access denied for user 'mistyped'"),
        ("stranger", "IDENTIFIED BY 'hush'", "USAGE", "to database"),
        ("blind", "IDENTIFIED BY 'hush'", "INSERT, UPDATE, DELETE", "SELECT command denied"),
        ("reader", "IDENTIFIED BY 'hush'", "SELECT", "INSERT command denied"),
        ("adder", "IDENTIFIED BY 'hush'", "SELECT, INSERT, DELETE", "UPDATE command denied"),
        ("hoarder", "IDENTIFIED BY 'hush'", "SELECT, INSERT, UPDATE", "DELETE command denied"),
    ] {
        mysql.execute(&format!("CREATE USER {user} {account}; GRANT {grants} ON {}.* TO {user}", db.name())).await;
        assert_all_refuse(&as_user(&db, user), cause).await;
    }

    let mut only_connection = mysql.connect().await;
    only_connection.query_drop("SET GLOBAL max_connections = 1").await.unwrap();
    assert_all_refuse(&as_user(&db, "late"), "Too many connections").await;
}

#[tokio::test]
async fn keys_that_outgrow_the_buffer_pool_get_a_warning_with_the_size_to_set() {
    let mysql = PrivateMysql::start_with(&["--innodb-buffer-pool-size=8M"]).await;
    let db = mysql.database().await;
    Installation::new(&db).run(&["migrate"]).await.success();
    let grant = format!("GRANT SELECT, INSERT, UPDATE, DELETE ON {}.* TO service", db.name());
    mysql.execute(&format!("CREATE USER service IDENTIFIED BY 'hush'; {grant}")).await;
    let service = as_user(&db, "service");
    assert!(!service.run(&["check"]).await.success().text().contains("buffer pool"));

    // About 15 MiB. InnoDB would refresh its statistics by itself some seconds later.
    db.execute(
        "SET cte_max_recursion_depth = 50000;
         INSERT INTO webhook_request_nonces (source, nonce, received_at)
         WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 50000)
         SELECT 'recruitment', LPAD(n, 240, '0'), NOW() FROM numbers;
         ANALYZE TABLE webhook_request_nonces",
    )
    .await;

    let warning = "holds 8 MiB, so intake waits for the disk; set innodb_buffer_pool_size to 128M";
    let report = service.run(&["check"]).await.success().text();
    assert!(report.contains(warning), "{report}");
    service.serve().await.logged(warning).await;
}

fn as_user(db: &Database, user: &str) -> Installation {
    Installation::new(db).env("HOOKPROOF_DATABASE__URL", format!("mysql://{user}:hush@{}/{}", db.address(), db.name()))
}

async fn assert_all_refuse(here: &Installation, cause: &str) {
    for command in ["check", "migrate", "serve"] {
        assert_refused(&here.run(&[command]).await, 4, &["database.url: ", cause]);
    }
}
