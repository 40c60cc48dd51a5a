//! How soon an idle instance hands an event on.

use std::time::{Duration, Instant};

use actix_web::{App, HttpServer};
use tokio::sync::mpsc;

use crate::{site::Site, support::Webhook};

/// The sorted times from sending a request until its queued handler runs, in a host on one thread.
pub async fn of_handlers(site: &Site, events: usize) -> Vec<Duration> {
    let (handle, mut handled) = mpsc::unbounded_channel();
    let handler = move |_, _| std::future::ready(handle.send(Instant::now()).map_err(Into::into));
    let hookproof = site.host().await.on_any("recruitment", handler).build().unwrap();
    let running = hookproof.start();
    let server = HttpServer::new(move || App::new().configure(hookproof.routes())).bind("127.0.0.1:0").unwrap();
    let address = server.addrs()[0];
    tokio::spawn(server.disable_signals().run());

    let mut times = Vec::new();
    for number in 0..events {
        tokio::time::sleep(Duration::from_millis(rand::random_range(20..100))).await;
        let sent = Instant::now();
        assert_eq!(Webhook::sized(&number.to_string(), 1024).send(address).await.status, 202);
        times.push(handled.recv().await.unwrap() - sent);
    }
    running.shutdown().await;
    times.sort_unstable();
    times
}
