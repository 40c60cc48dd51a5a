//! A forward's own headers, and its list of secrets.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::destination::{Destination, FORWARD_SECRET, Log, Seen};
use crate::support::*;

const NEXT_SECRET: &str = "whsec_dGhlIHNlY3JldCB0aGF0IGNvbWVzIG5leHQh";

/// Sends a new event, and returns its first forward.
pub async fn forwarded(server: &Server, log: &Log, dress: impl Fn(Request) -> Request) -> Seen {
    static SENT: AtomicUsize = AtomicUsize::new(0);
    let event_id = format!("evt_{}", SENT.fetch_add(1, Ordering::Relaxed));
    assert_eq!(server.send(dress(Webhook::event(&event_id).request())).await.status, 202);
    eventually("the forward", async || log.lock().iter().find(|seen| seen.event_id() == event_id).cloned()).await
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn configured_headers_win_over_the_senders_follow_their_files_and_are_never_shown() {
    let port = Port::reserve();
    let (_destination, log) = Destination::recording(&port, |_| 200).await;
    let headers =
        "headers = { X-Team = 'hush-1', X-Zone = 'north', User-Agent = 'ours', Authorization.file = 'token' }";
    let url = format!("http://{}", port.address());
    let here = Installation::new(&Database::sqlite())
        .settings(Destination::settings(&url, "keep-headers = ['x-team', 'x_team', 'x-shop']", headers))
        .env("FORWARD_SECRET", FORWARD_SECRET)
        .env("HOOKPROOF_SOURCES__RECRUITMENT__FORWARD__HEADERS__X_ZONE", "south");
    let token = here.write("token", "Bearer hush-2\n");
    let checked = here.run(&["check"]).await.success();
    let mut server = here.serve().await;

    let posing = |request: Request| request.header("X-Team", "a").header("X_Team", "b").header("X-Shop", "c");
    let seen = forwarded(&server, &log, posing).await;
    assert_eq!(seen.headers.get_all("x-team").iter().collect::<Vec<_>>(), ["hush-1"]);
    let names = ["x_team", "x-shop", "x-zone", "user-agent", "authorization"];
    assert_eq!(names.map(|name| seen.header(name)), ["", "c", "south", "ours", "Bearer hush-2"]);

    let authorization = async || forwarded(&server, &log, |request| request).await.header("authorization").to_owned();
    std::fs::write(&token, "Bearer hush-3").unwrap();
    eventually("the new token", async || (authorization().await == "Bearer hush-3").then_some(())).await;
    std::fs::write(&token, "Bearer hush-4\nX-Other: 1").unwrap();
    eventually("the refusal", async || {
        assert_eq!(authorization().await, "Bearer hush-3");
        server.logs().iter().any(|line| line.to_string().contains("control character")).then_some(())
    })
    .await;

    let served = server.stop().await;
    let shown = [checked.text(), checked.stderr, served.text(), served.stderr].concat();
    assert!(!shown.contains("hush"), "{shown}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn each_secret_of_a_list_signs() {
    let port = Port::reserve();
    let (_destination, log) = Destination::recording(&port, |_| 200).await;
    let url = format!("http://{}", port.address());
    let settings =
        format!("sources.recruitment.forward = {{ url = '{url}', secret = [{{ env = 'A' }}, {{ env = 'B' }}] }}");
    let here = Installation::new(&Database::sqlite()).settings(settings);
    let server = here.env("A", FORWARD_SECRET).env("B", NEXT_SECRET).serve().await;

    let seen = forwarded(&server, &log, |request| request).await;
    assert_eq!(seen.header("webhook-signature").split(' ').count(), 2);
    for secret in [FORWARD_SECRET, NEXT_SECRET] {
        standardwebhooks::Webhook::new(secret).unwrap().verify(&seen.body, &seen.headers).unwrap();
    }
}
