//! The ways of draining a queue. Each must be handed every event exactly once.

use std::{
    collections::HashSet,
    future::ready,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use hookproof::{
    Delivery, HandlerError, Transaction,
    sea_orm::{ConnectionTrait, Statement},
};
use tokio::sync::mpsc::{self, UnboundedSender};

use crate::{
    destination::{Destination, FORWARD_SECRET},
    puller::Puller,
    site::Site,
    support::*,
};

/// Who drains the queue.
#[derive(Clone, Copy)]
pub enum Drain {
    Pull {
        consumers: usize,
        limit: usize,
    },
    Forward,
    /// Of one event each, without using their transaction.
    Handlers,
    /// Of one event each, inserting a row.
    WritingHandlers,
    /// Of 100 events each, inserting a row for each.
    HandlersOfMany,
}

impl Drain {
    /// The rate at which the queued events are completed.
    pub async fn run(self, site: &Site, events: usize) -> f64 {
        let completed = async || site.db.count("webhook_deliveries WHERE status = 'completed'").await;
        let before = completed().await;
        let (ids, took) = match self {
            Self::Pull { consumers, limit } => {
                let server = site.installation().with_admin().serve().await;
                let started = Instant::now();
                let ids = join_all((0..consumers).map(|_| Puller(server.admin_address()).drain(limit))).await;
                (ids.concat(), started.elapsed())
            }
            Self::Forward => forward(site, events).await,
            _ => self.handle(site, events).await,
        };
        assert_eq!([ids.len(), ids.iter().collect::<HashSet<_>>().len(), completed().await - before], [events; 3]);
        events as f64 / took.as_secs_f64()
    }

    /// The ids that queued handlers took, and how long that took.
    async fn handle(self, site: &Site, events: usize) -> (Vec<String>, Duration) {
        let (tell, mut told) = mpsc::unbounded_channel();
        let host = site.host().await;
        let host = match self {
            Self::HandlersOfMany => host.on_many("recruitment", 100, move |to, events| write(to, events, tell.clone())),
            Self::WritingHandlers => host.on_any("recruitment", move |to, event| write(to, vec![event], tell.clone())),
            _ => host.on_any("recruitment", move |_, event| ready(tell.send(event.id.to_string()).map_err(Into::into))),
        };
        let hookproof = host.build().unwrap();
        let started = Instant::now();
        let running = hookproof.start();
        let mut ids = Vec::new();
        while ids.len() < events {
            ids.push(told.recv().await.unwrap());
        }
        running.shutdown().await;
        (ids, started.elapsed())
    }
}

async fn write(
    transaction: Transaction,
    events: Vec<Delivery>,
    tell: UnboundedSender<String>,
) -> Result<(), HandlerError> {
    let ids: Vec<_> = events.iter().map(|event| event.id.to_string()).collect();
    let sql = format!("INSERT INTO notes VALUES {}", vec!["(?)"; ids.len()].join(","));
    let values = ids.iter().map(|id| id.as_str().into());
    transaction.execute_raw(Statement::from_sql_and_values(transaction.get_database_backend(), sql, values)).await?;
    Ok(ids.into_iter().try_for_each(|id| tell.send(id))?)
}

/// The ids that arrived, and the time from the first of them to the last completion.
async fn forward(site: &Site, events: usize) -> (Vec<String>, Duration) {
    let port = Port::reserve();
    let (arrive, mut arrivals) = mpsc::unbounded_channel();
    let _destination = Destination::start(port.address(), move |seen| {
        _ = arrive.send((seen.headers["webhook-id"].to_str().unwrap().to_owned(), Instant::now()));
        ready(200)
    })
    .await;
    let settings = Destination::settings(&format!("http://{}", port.address()), site.keys, "");
    let _server = site.installation().settings(settings).env("FORWARD_SECRET", FORWARD_SECRET).serve().await;
    eventually("every event to arrive", async || (arrivals.len() >= events).then_some(())).await;
    let unsaved = async || site.db.count("webhook_deliveries WHERE status = 'processing'").await;
    let finished = eventually("every completion to be saved", async || (unsaved().await == 0).then(Instant::now)).await;
    let (ids, times): (_, Vec<_>) = std::iter::from_fn(|| arrivals.try_recv().ok()).unzip();
    (ids, finished - times[0])
}
