//! `POST /webhooks/{source}` on the real binary, as a sender sees it and as the tables record it.

mod answers;
mod bodies;
mod clients;
mod first_run;
mod headers;
mod identity;
mod instances;
mod verification;

use crate::support::{Database, Reply, Request, Server};

/// Sends a request, and asserts its status and the outcome on its receipt, which must exist once it is answered.
async fn expect(server: &Server, db: &Database, request: impl Into<Request>, status: u16, outcome: &str) -> Reply {
    let request = request.into();
    let reply = server.send(&request).await;
    let head = request.head();
    let head = String::from_utf8_lossy(&head[..head.len().min(600)]);
    assert_eq!(reply.status, status, "{head}{reply:?}");
    assert_eq!(db.outcome(&reply).await, outcome, "{head}");
    reply
}

/// Sends all the requests at once, dealt out over `servers`, and returns their statuses, sorted.
async fn race(servers: &[&Server], requests: impl IntoIterator<Item = impl Into<Request>>) -> Vec<u16> {
    let sends = requests.into_iter().zip(servers.iter().cycle()).map(|(request, server)| server.send(request));
    let mut statuses: Vec<_> = futures_util::future::join_all(sends).await.iter().map(|reply| reply.status).collect();
    statuses.sort_unstable();
    statuses
}
