//! The usual design, as the measure of hookproof's: one transaction for each request.
//!
//! It checks time and signature and writes a nonce, an event and a receipt, on the same web framework and driver. It
//! handles nothing that can go wrong, so it does less than hookproof does.

use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
use sea_orm::{ConnectOptions, ConnectionTrait, DatabaseConnection, DbBackend, Statement, TransactionTrait, Value};

use crate::support::{NONCE_HEADER, SECRET, SIGNATURE_HEADER, hmac_sha256, unix_now};

pub const TABLES: &str = "
    CREATE TABLE nonce (
        source VARBINARY(64), value VARBINARY(255), seen DATETIME(6) DEFAULT NOW(6),
        PRIMARY KEY (source, value), INDEX (seen));
    CREATE TABLE event (
        id BIGINT AUTO_INCREMENT PRIMARY KEY, source VARBINARY(64), event_id VARBINARY(255), body MEDIUMBLOB,
        status TINYINT DEFAULT 0, due DATETIME(6) DEFAULT NOW(6), UNIQUE (source, event_id), INDEX (source, status, due));
    CREATE TABLE receipt (
        id BIGINT AUTO_INCREMENT PRIMARY KEY, source VARBINARY(64), event_id VARBINARY(255), outcome TINYINT DEFAULT 0,
        seen DATETIME(6) DEFAULT NOW(6), INDEX (source, outcome, seen))";

#[derive(serde::Deserialize)]
struct Body<'a> {
    event_id: &'a str,
}

pub async fn pool(url: &str) -> DatabaseConnection {
    let mut options = ConnectOptions::new(url);
    options.max_connections(32).test_before_acquire(false).sqlx_logging(false);
    sea_orm::Database::connect(options).await.unwrap()
}

/// Serves until it is killed.
pub async fn serve(url: &str, address: &str) {
    let pool = web::Data::new(pool(url).await);
    let app = move || App::new().app_data(pool.clone()).default_service(web::to(accept));
    HttpServer::new(app).bind(address).unwrap().run().await.unwrap();
}

async fn accept(pool: web::Data<DatabaseConnection>, request: HttpRequest, bytes: web::Bytes) -> HttpResponse {
    let [signature, nonce] = [SIGNATURE_HEADER, NONCE_HEADER].map(|name| request.headers().get(name).unwrap());
    let (time, offered) = signature.to_str().unwrap()["t=".len()..].split_once(",v1=").unwrap();
    assert!(unix_now().abs_diff(time.parse().unwrap()) <= 300);
    assert_eq!(offered, hex::encode(hmac_sha256(SECRET.as_bytes(), &[time.as_bytes(), b".", &bytes])));
    let Body { event_id } = serde_json::from_slice(&bytes).unwrap();

    let inserts: [(_, Vec<Value>); 3] = [
        ("INSERT INTO nonce (source, value) VALUES ('recruitment', ?)", vec![nonce.as_bytes().into()]),
        (
            "INSERT INTO event (source, event_id, body) VALUES ('recruitment', ?, ?)",
            vec![event_id.into(), bytes.to_vec().into()],
        ),
        ("INSERT INTO receipt (source, event_id) VALUES ('recruitment', ?)", vec![event_id.into()]),
    ];
    let transaction = pool.begin().await.unwrap();
    for (sql, values) in inserts {
        transaction.execute_raw(Statement::from_sql_and_values(DbBackend::MySql, sql, values)).await.unwrap();
    }
    transaction.commit().await.unwrap();
    HttpResponse::Accepted().finish()
}
