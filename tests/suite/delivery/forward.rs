//! Forwarding.

use std::{
    collections::HashSet,
    sync::{
        Arc,
        atomic::{AtomicU16, AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use parking_lot::Mutex;
use serde_json::json;

use super::{
    destination::{Destination, FORWARD_SECRET, Seen},
    host::{Host, PRIVATE},
};
use crate::support::*;

on_both_stores!(
    each_attempt_carries_the_original_bytes_and_the_official_library_verifies_it,
    the_status_decides_and_no_redirect_is_followed,
    an_outage_uses_up_no_event_and_the_backlog_drains_after_it,
);

type Log = Arc<Mutex<Vec<Seen>>>;

async fn host(db: &Database, port: &Port, source: &str, forward: &str) -> Host {
    let url = format!("http://user:{PRIVATE}@{}/hooks?key={PRIVATE}", port.address());
    Host::start(db, &Destination::settings(&url, source, forward), |builder| builder).await
}

async fn recording(port: &Port, status: impl Fn(&Seen) -> u16 + Send + Sync + 'static) -> (Destination, Log) {
    let log = Log::default();
    let shared = log.clone();
    let answer = move |seen: Seen| {
        let status = status(&seen);
        shared.lock().push(seen);
        std::future::ready(status)
    };
    (Destination::start(port.address(), answer).await, log)
}

fn header<'a>(seen: &'a Seen, name: &str) -> &'a str {
    seen.headers[name].to_str().unwrap()
}

async fn each_attempt_carries_the_original_bytes_and_the_official_library_verifies_it(db: Database) {
    let port = Port::reserve();
    let (_destination, log) =
        recording(&port, |seen| if header(seen, "hookproof-attempt") == "1" { 500 } else { 200 }).await;
    let host = host(&db, &port, "", "").await;
    let webhook = Webhook::new("{ \"event_id\": \"é 100%\",\r\n\"type\": \"a\\r\\nx-evil: 1\" }");
    let reply = webhook.request().replacing("Content-Type", "text/x-odd; charset=x").send(host.address).await;
    host.advance(5);
    host.wait_for(1, "status = 'pending' AND attempts = 1").await;
    host.advance(6);
    host.wait_for(1, "status = 'completed'").await;

    let (log, official) = (log.lock().clone(), standardwebhooks::Webhook::new(FORWARD_SECRET).unwrap());
    assert_eq!(log.iter().map(|seen| header(seen, "hookproof-attempt")).collect::<Vec<_>>(), ["1", "2"]);
    for seen in &log {
        official.verify(&seen.body, &seen.headers).unwrap();
        official.verify(b"other bytes", &seen.headers).unwrap_err();
        assert_eq!((&seen.body, seen.line.trim()), (&webhook.body, "POST /hooks?key=private HTTP/1.1"));
        let names = ["webhook-id", "content-type", "hookproof-source", "hookproof-event-id", "hookproof-type"];
        assert_eq!(
            names.map(|name| header(seen, name)),
            [&reply.request_id(), "text/x-odd; charset=x", "recruitment", "%C3%A9%20100%25", "a%0D%0Ax-evil:%201"]
        );
        assert_eq!(header(seen, "authorization"), "Basic dXNlcjpwcml2YXRl");
    }
    assert_eq!(host.puller.post("/v1/sources/recruitment/claim", json!({})).await.status, 409);
}

async fn the_status_decides_and_no_redirect_is_followed(db: Database) {
    let port = Port::reserve();
    let (_destination, log) = recording(&port, |seen| header(seen, "hookproof-event-id").parse().unwrap()).await;
    let host = host(&db, &port, "", "").await;
    let results = [("completed", &[200, 299][..]), ("dead", &[410, 422]), ("failed", &[302, 307, 400, 404, 429, 500])];
    for (result, statuses) in results {
        for status in statuses {
            host.accept(Webhook::event(&status.to_string())).await;
            host.wait_for(0, "attempts = 0 OR status = 'processing'").await;
            let expected = if result == "completed" { result.into() } else { format!("{result}/http_{status}") };
            assert_eq!(host.attempts(&status.to_string()).await, [expected]);
        }
    }
    assert_eq!(log.lock().len(), 10);
    assert_eq!(db.count(&format!("webhook_event_attempts WHERE error LIKE '%{PRIVATE}%'")).await, 0);
}

async fn an_outage_uses_up_no_event_and_the_backlog_drains_after_it(db: Database) {
    let (port, status) = (Port::reserve(), Arc::new(AtomicU16::new(500)));
    let host = host(&db, &port, "retry-delays = ['1s']", "concurrency = 4").await;
    host.accept_many(60).await;
    let deferred = async |code: &str, count| {
        let probes = format!("webhook_event_attempts WHERE result = 'deferred' AND code = '{code}'");
        eventually(&probes, async || (db.count(&probes).await >= count).then_some(())).await;
    };
    deferred("connect", 2).await;
    host.advance(2);

    let shared = status.clone();
    let (_destination, log) = recording(&port, move |_| shared.load(SeqCst)).await;
    deferred("http_500", 1).await;
    status.store(200, SeqCst);
    assert!(log.lock().len() < 10, "it is probed, not flooded");
    host.wait_for(60, "status = 'completed'").await;
    assert_eq!(db.count("webhook_event_attempts WHERE result = 'failed'").await, 4);
    assert_eq!(db.count(&format!("webhook_event_attempts WHERE error LIKE '%{PRIVATE}%'")).await, 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_run_of_bad_events_does_not_hold_up_a_new_one() {
    let (db, port) = (Database::sqlite(), Port::reserve());
    let (_destination, _) =
        recording(&port, |seen| if header(seen, "hookproof-event-id") == "evt_good" { 200 } else { 500 }).await;
    let host = host(&db, &port, "", "").await;
    Load::on([host.address]).events(300).run().await.assert_only(&[202]);
    let down = async || (db.count("webhook_event_attempts WHERE result = 'deferred'").await > 0).then_some(());
    eventually("the destination to count as down", down).await;
    host.advance(1);
    host.accept(Webhook::event("evt_good")).await;
    host.wait_for(1, "status = 'completed'").await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn no_more_requests_are_open_than_the_concurrency_allows() {
    let (db, port) = (Database::sqlite(), Port::reserve());
    let (open, most, ids) = (AtomicUsize::new(0), AtomicUsize::new(0), Mutex::new(HashSet::new()));
    let counts = Arc::new((open, most, ids));
    let shared = counts.clone();
    let _destination = Destination::start(port.address(), move |seen| {
        let counts = shared.clone();
        async move {
            let (open, most, ids) = &*counts;
            most.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
            ids.lock().insert(header(&seen, "webhook-id").to_owned());
            tokio::time::sleep(Duration::from_millis(20)).await;
            open.fetch_sub(1, SeqCst);
            200
        }
    })
    .await;
    let host = host(&db, &port, "", "concurrency = 3").await;
    Load::on([host.address]).events(60).run().await.assert_only(&[202]);
    host.wait_for(60, "status = 'completed' AND attempts = 1").await;
    assert_eq!((counts.1.load(SeqCst), counts.2.lock().len()), (3, 60));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_service_times_a_request_out_ignores_proxy_variables_and_logs_no_credentials() {
    let (db, port, proxy) = (Database::sqlite(), Port::reserve(), Port::reserve());
    let _destination = Destination::start(port.address(), |_| std::future::pending()).await;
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
    assert_eq!([&line["event_id"], &line["code"], &line["result"]], ["evt_1", "timeout", "dead"]);
    assert!(!server.process.stderr().contains(PRIVATE));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn an_https_url_is_never_sent_plain_text() {
    let (db, port) = (Database::sqlite(), Port::reserve());
    let (_destination, log) = recording(&port, |_| 200).await;
    let settings = Destination::settings(&format!("https://{}", port.address()), "", "timeout-seconds = 1");
    let host = Host::start(&db, &settings, |builder| builder).await;
    host.accept_many(1).await;
    host.wait_for(1, "status = 'pending' AND attempts = 1").await;
    assert_eq!(log.lock().len(), 0);
}
