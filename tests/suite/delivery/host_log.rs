//! A host that logs everything, sqlx's statements included.

use std::{process::Command, time::Duration};

use actix_web::{App, test};
use hookproof::{
    Hookproof, Settings, WebhookRequest,
    sea_orm::{ConnectOptions, TransactionTrait},
};
use tracing_subscriber::{filter::LevelFilter, fmt::format::FmtSpan};

use super::host::{host_url, note};
use crate::support::*;

const CONTENT: &str = "the-private-part-of-a-body";
/// Holds the database's URL in the process that plays the host.
const HOST: &str = "TEST_IS_THE_LOGGING_HOST";

#[actix_web::test]
async fn a_host_that_logs_everything_logs_no_body_and_no_secret() {
    if let Ok(url) = std::env::var(HOST) {
        return play_the_host(&url).await;
    }
    for db in [Database::mysql().await, Database::sqlite()] {
        db.execute("CREATE TABLE notes (event_id TEXT)").await;
        // A subscriber for all threads is one for the whole process, so the host is this very test in another.
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["a_host_that_logs_everything", "--nocapture"]).env(HOST, host_url(&db));
        let log = Process::spawn(&mut command).wait().await.success().stderr.to_lowercase();

        assert!(
            log.contains("sqlx::query") && log.contains("insert into webhook_event_bodies"),
            "it logged too little"
        );
        assert_eq!(db.count("webhook_event_bodies").await, 3);
        for private in [CONTENT, SECRET] {
            let as_numbers = format!("{:?}", private.as_bytes()).replace(['[', ']'], "");
            for spelling in [private.to_owned(), hex::encode(private), as_numbers] {
                assert!(!log.contains(&spelling), "the log holds {spelling}");
            }
        }
    }
}

/// Takes a new event, a duplicate and a forgery in each way: by the routes, inline, and in its own transaction.
async fn play_the_host(url: &str) {
    let subscriber = tracing_subscriber::fmt().with_max_level(LevelFilter::TRACE).with_span_events(FmtSpan::NEW);
    subscriber.with_ansi(false).with_writer(std::io::stderr).init();
    let mut options = ConnectOptions::new(url);
    options.sqlx_logging(true).sqlx_slow_statements_logging_settings("warn".parse().unwrap(), Duration::ZERO);
    let pool = hookproof::sea_orm::Database::connect(options).await.unwrap();
    let settings = Settings::from_toml_with("", [("RECRUITMENT_WEBHOOK_SECRET", SECRET)]).unwrap();
    let hookproof = Hookproof::builder(&pool, settings).on_any("recruitment", note).build().unwrap();
    hookproof.migrate().await.unwrap();
    let running = hookproof.start();
    let app = test::init_service(App::new().configure(hookproof.routes())).await;

    for (secret, status) in [(SECRET, 202), (SECRET, 200), ("wrong", 401)] {
        let request = |way: &str| {
            let signed = Webhook::new(format!(r#"{{"event_id":"{way}","note":"{CONTENT}"}}"#)).secret(secret).request();
            WebhookRequest::new(signed.headers.into_iter().collect(), signed.body)
        };
        let queued = request("queued");
        let post = test::TestRequest::post().uri("/webhooks/recruitment").set_payload(queued.body().clone());
        let post = queued.headers().iter().fold(post, test::TestRequest::append_header);
        assert_eq!(test::call_service(&app, post.to_request()).await.status(), status);

        assert_eq!(hookproof.receive_request("recruitment", request("inline"), None, note).await.status, status);

        let transaction = pool.begin().await.unwrap();
        assert_eq!(hookproof.verify(&transaction, "recruitment", request("own"), None).await.unwrap().status, status);
        transaction.commit().await.unwrap();
    }
    running.shutdown().await;
}
