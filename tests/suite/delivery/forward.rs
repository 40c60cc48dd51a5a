//! Forwarding.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use serde_json::json;
use tokio::sync::Semaphore;

use super::{
    destination::{Destination, FORWARD_SECRET},
    host::{Host, PRIVATE},
};
use crate::support::*;

on_both_stores!(
    each_attempt_carries_the_original_bytes_and_the_official_library_verifies_it,
    the_status_decides_and_no_redirect_is_followed,
);

async fn host(db: &Database, port: &Port, source: &str, forward: &str) -> Host {
    let url = format!("http://user:{PRIVATE}@{}/hooks?key={PRIVATE}", port.address());
    Host::start(db, &Destination::settings(&url, source, forward), |builder| builder).await
}

async fn each_attempt_carries_the_original_bytes_and_the_official_library_verifies_it(db: Database) {
    let port = Port::reserve();
    let (_destination, log) =
        Destination::recording(&port, |seen| if seen.header("hookproof-attempt") == "1" { 500 } else { 200 }).await;
    let host = host(&db, &port, "", "").await;
    let webhook = Webhook::new("{ \"event_id\": \"é 100%\",\r\n\"type\": \"a\\r\\nx-evil: 1\" }");
    let reply = webhook.request().replacing("Content-Type", "text/x-odd; charset=x").send(host.address).await;
    host.advance(5);
    host.wait_for(1, "status = 'pending' AND attempts = 1").await;
    host.advance(6);
    host.wait_for(1, "status = 'completed'").await;

    let log = log.lock().clone();
    let official = standardwebhooks::Webhook::new(FORWARD_SECRET).unwrap();
    assert_eq!(log.iter().map(|seen| seen.header("hookproof-attempt")).collect::<Vec<_>>(), ["1", "2"]);
    for seen in &log {
        official.verify(&seen.body, &seen.headers).unwrap();
        official.verify(b"other bytes", &seen.headers).unwrap_err();
        assert_eq!((&seen.body, seen.line.trim()), (&webhook.body, "POST /hooks?key=private HTTP/1.1"));
        let names = ["webhook-id", "content-type", "hookproof-source", "hookproof-event-id", "hookproof-type"];
        assert_eq!(
            names.map(|name| seen.header(name)),
            [&reply.request_id(), "text/x-odd; charset=x", "recruitment", "%C3%A9%20100%25", "a%0D%0Ax-evil:%201"]
        );
        assert_eq!(seen.header("authorization"), "Basic dXNlcjpwcml2YXRl");
    }
    assert_eq!(host.puller.post("/v1/sources/recruitment/claim", json!({})).await.status, 409);
}

async fn the_status_decides_and_no_redirect_is_followed(db: Database) {
    let port = Port::reserve();
    let (_destination, log) = Destination::recording(&port, |seen| seen.event_id().parse::<u16>().unwrap()).await;
    let host = host(&db, &port, "", "").await;
    let results = [
        ("deferred", &[410, 429, 502, 503][..]),
        ("completed", &[200, 299]),
        ("dead", &[422]),
        ("failed", &[302, 307, 400, 404, 500, 501]),
        ("deferred", &[504]),
    ];
    for (result, statuses) in results {
        for status in statuses {
            host.accept(Webhook::event(&status.to_string())).await;
            host.wait_for(0, "attempts = 0 OR status = 'processing'").await;
            let expected = if result == "completed" { result.into() } else { format!("{result}/http_{status}") };
            assert_eq!(host.attempts(&status.to_string()).await, [expected]);
        }
    }
    assert_eq!(log.lock().len(), 14);
    assert_eq!(db.count(&format!("webhook_event_attempts WHERE error LIKE '%{PRIVATE}%'")).await, 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn no_more_requests_are_open_than_the_concurrency_allows() {
    let db = Database::sqlite();
    let port = Port::reserve();
    let arrived = Arc::new(AtomicUsize::new(0));
    let answers = Arc::new(Semaphore::new(0));
    let shared = (arrived.clone(), answers.clone());
    let _destination = Destination::start(port.address(), move |_| {
        let (arrived, answers) = shared.clone();
        async move {
            arrived.fetch_add(1, SeqCst);
            answers.acquire().await.unwrap().forget();
            200
        }
    })
    .await;
    let host = host(&db, &port, "", "concurrency = 3").await;
    host.accept_many(20).await;
    for answered in 0..20 {
        let allowed = (answered + 3).min(20);
        eventually("the slots to fill", async || (arrived.load(SeqCst) >= allowed).then_some(())).await;
        host.wait_for(answered, "status = 'completed'").await;
        assert_eq!(arrived.load(SeqCst), allowed);
        answers.add_permits(1);
    }
    host.wait_for(20, "status = 'completed' AND attempts = 1").await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_service_times_a_request_out_ignores_proxy_variables_and_logs_no_credentials() {
    let db = Database::sqlite();
    let port = Port::reserve();
    let proxy = Port::reserve();
    let _destination = Destination::start(port.address(), |_| std::future::pending::<u16>()).await;
    let url = format!("http://user:{PRIVATE}@{}/?key={PRIVATE}", port.address());
    let server = Installation::new(&db)
        .settings(Destination::settings(&url, "retry-delays = []", "timeout-seconds = 1"))
        .env("FORWARD_SECRET", FORWARD_SECRET)
        .env("http_proxy", format!("http://{}", proxy.address()))
        .env("HOOKPROOF_LOG__LEVEL", "trace")
        .serve()
        .await;
    server.send(Webhook::event("evt_1")).await;
    let line: serde_json::Value = serde_json::from_str(&server.logged("attempt failed").await).unwrap();
    assert_eq!([&line["event_id"], &line["code"], &line["result"]], ["evt_1", "timeout", "deferred"]);
    assert!(!server.process.stderr().contains(PRIVATE));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn an_https_url_is_never_sent_plain_text() {
    let db = Database::sqlite();
    let port = Port::reserve();
    let (_destination, log) = Destination::recording(&port, |_| 200).await;
    let settings = Destination::settings(&format!("https://{}", port.address()), "", "timeout-seconds = 1");
    let host = Host::start(&db, &settings, |builder| builder).await;
    host.accept_many(1).await;
    host.wait_for(1, "status = 'pending' AND attempts = 1").await;
    assert_eq!(log.lock().len(), 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn trouble_with_a_certificate_is_told_in_words() {
    const MAKE: &str = "set -e
        make='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
        leaf='-addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:other.test'
        $make -subj /CN=trusted -keyout trusted.key -out trusted.pem $leaf
        $make -subj /CN=leaf -keyout leaf.key -out leaf.pem $leaf
        $make -subj /CN=authority -keyout authority.key -out authority.pem";
    let files = Installation::empty();
    Process::spawn(files.command("sh").args(["-c", MAKE])).wait().await.success();
    for (name, words) in [("authority", "self-signed"), ("leaf", "self-signed"), ("trusted", "for another name")] {
        let port = Port::reserve();
        let serve = format!("s_server -quiet -www -accept {} -cert {name}.pem -key {name}.key", port.address());
        let _destination = Process::spawn(files.command("openssl").args(serve.split(' ')));
        let db = Database::sqlite();
        let server = Installation::new(&db)
            .settings(Destination::settings(&format!("https://{}", port.address()), "", ""))
            .env("FORWARD_SECRET", FORWARD_SECRET)
            .env("SSL_CERT_FILE", files.folder().join("trusted.pem").to_str().unwrap())
            .serve()
            .await;
        server.send(Webhook::event("evt_1")).await;
        let told = format!("webhook_deliveries WHERE last_error LIKE '%its certificate is {words}%'");
        eventually(&told, async || (db.count(&told).await == 1).then_some(())).await;
    }
}
