//! `serve`: its listeners, its logs, its secrets and its stop.

use std::net::SocketAddr;

use serde_json::Value;

use super::assert_refused;
use crate::support::{ADMIN_TOKEN, Connection, Database, Installation, Request, SECRET, Server, Webhook, eventually};

#[tokio::test]
async fn port_zero_takes_a_free_port_and_logs_it() {
    let here = Installation::new(&Database::sqlite()).with_admin();
    let here = here.env("HOOKPROOF_SERVER__LISTEN", "127.0.0.1:0").env("HOOKPROOF_ADMIN__LISTEN", "127.0.0.1:0");
    let process = here.spawn(&["serve"]);
    let address = async |listener: &str| -> SocketAddr {
        let logged = async || {
            let log = process.stderr();
            let mut lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            lines.find(|line| line["message"] == "listening" && line["listener"] == listener)
        };
        eventually("the listener's address", logged).await["address"].as_str().unwrap().parse().unwrap()
    };
    let intake = address("intake").await;
    let admin = address("admin").await;
    assert_eq!(Webhook::event("evt_1").send(intake).await.status, 202);
    let metrics = Request::new("GET", "/metrics").header("Authorization", format!("Bearer {ADMIN_TOKEN}"));
    assert_eq!((metrics.send(admin).await.status, metrics.send(intake).await.status), (200, 404));
    assert_eq!(Request::new("GET", "/").send(admin).await.header("location"), Some("/console"));
}

#[tokio::test]
async fn a_taken_port_is_named_with_its_setting() {
    let server = Server::on(&Database::sqlite()).await;
    assert_refused(&server.run(&["serve"]).await, 4, &["cannot listen on", "HOOKPROOF_SERVER__LISTEN"]);
}

#[tokio::test]
async fn a_signal_ends_readiness_and_the_request_in_flight_is_still_answered() {
    for signal in ["TERM", "INT"] {
        let db = Database::sqlite();
        let mut server = Server::on(&db).await;
        let request = Webhook::event("evt_1").request().header("Expect", "100-continue");
        let mut connection = Connection::open(server.address()).await.unwrap();
        connection.write(&request.head()).await.unwrap();
        assert_eq!(connection.reply().await.unwrap().status, 100);

        server.process.signal(signal);
        server.logged("stopping").await;
        eventually("new connections to be refused", async || {
            let ready = Request::new("GET", "/readyz").try_send(server.address()).await;
            ready.map(|reply| assert_eq!(reply.status, 503)).err()
        })
        .await;
        connection.write(&request.body).await.unwrap();
        assert_eq!(connection.reply().await.unwrap().status, 202);
        server.process.wait().await.success();
        assert_eq!(db.count("webhook_events").await, 1);
    }
}

#[tokio::test]
async fn only_hookproof_speaks_at_the_most_verbose_level() {
    let db = Database::mysql().await;
    let mut server = Installation::new(&db).env("HOOKPROOF_LOG__LEVEL", "trace").env("RUST_LOG", "trace").serve().await;
    assert_eq!(server.send(Webhook::event("evt_1")).await.status, 202);
    let log = server.stop().await.stderr;
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["level"] == "DEBUG"), "{log}");
    assert!(lines.iter().all(|line| line["target"].as_str().unwrap().starts_with("hookproof")), "{log}");
}

#[tokio::test]
async fn text_logs_have_no_colour_off_a_terminal() {
    let server = Installation::new(&Database::sqlite()).settings("log.format = 'text'").serve().await;
    let line = server.logged("listening").await;
    assert!(line.contains("INFO listening listener=\"intake\"") && !line.contains('\x1b'), "{line}");
}

#[tokio::test]
async fn a_spoilt_secret_file_keeps_the_old_secret_and_a_good_one_replaces_it() {
    let here = Installation::new(&Database::sqlite()).settings("sources.recruitment.secrets = [{ file = 'key' }]");
    here.write("key", format!("{SECRET}\r\n"));
    let server = here.serve().await;
    let status = async |secret| server.send(Webhook::new(crate::support::random_hex(8)).secret(secret)).await.status;

    server.write("key", "");
    let errors = || server.logs().into_iter().filter(|line| line["message"] == "keeping the previous secret");
    let error = eventually("the error", async || {
        assert_eq!(status(SECRET).await, 202);
        errors().next()
    })
    .await;
    assert!(error["level"] == "ERROR" && error["error"].as_str().unwrap().contains("key is empty"), "{error}");
    assert_eq!(status(SECRET).await, 202);

    server.write("key", "the-next-secret\n");
    eventually("the new secret", async || (status("the-next-secret").await == 202).then_some(())).await;
    assert_eq!((status(SECRET).await, errors().count()), (401, 1));
}
