//! `kill -9` under load.

use crate::support::{Database, Installation, Load, PrivateMysql, Server, on_both_stores};

on_both_stores!(killing_the_server_loses_and_doubles_nothing);

async fn killing_the_server_loses_and_doubles_nothing(db: Database) {
    let mut server = Server::on(&db).await;
    let load = Load::on([server.address()]).connections(32).retrying().start();

    for _ in 0..6 {
        load.wait_for_acknowledged(100).await;
        server.restart().await;
    }
    load.wait_for_acknowledged(100).await;
    let told = load.stop().await;

    assert!(told.attempts.len() > told.acknowledged().len(), "no kill met a request");
    db.assert_holds(&told).await;
    assert_eq!(db.count("webhook_events").await, told.acknowledged().len());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn killing_mysql_loses_and_doubles_nothing_and_service_resumes() {
    let mut mysql = PrivateMysql::start().await;
    let db = mysql.database().await;
    // A restart empties MySQL's cache of logins, after which a password without TLS takes a longer exchange.
    mysql.execute(&format!("CREATE USER app IDENTIFIED BY 'password'; GRANT ALL ON {}.* TO app", db.name())).await;
    let url = format!("mysql://app:password@{}/{}?ssl-mode=disabled", mysql.address(), db.name());
    let server = Installation::new(&db).env("HOOKPROOF_DATABASE__URL", url).serve().await;
    let load = Load::on([server.address()]).connections(32).retrying().start();

    for _ in 0..2 {
        load.wait_for_acknowledged(200).await;
        mysql.process.kill();
        load.wait_for_unavailable(1).await;
        mysql.restart().await;
    }
    load.wait_for_acknowledged(200).await;
    let told = load.stop().await;

    told.assert_only(&[200, 202, 503]);
    db.assert_holds(&told).await;
    assert_eq!(db.count("webhook_events").await, told.acknowledged().len());
}
