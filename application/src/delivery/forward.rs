//! Forwarding a source's events to its destination.

use std::sync::Arc;

use async_trait::async_trait;
use hookproof_domain::{
    clock::Clock,
    queue::{Destination, Ending, Forwarded},
};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::{Claimed, Consumer, Flow, breaker::Breaker};

/// Sends each event to a destination, and only probes one that is down.
pub struct Forwarder {
    destination: Arc<dyn Destination>,
    clock: Arc<dyn Clock>,
    breaker: Mutex<Breaker>,
}

impl Forwarder {
    /// A forwarder that takes the destination to be up.
    pub fn new(destination: Arc<dyn Destination>, clock: Arc<dyn Clock>) -> Self {
        Self { destination, clock, breaker: Mutex::default() }
    }
}

#[async_trait]
impl Consumer for Forwarder {
    fn flow(&self) -> Flow {
        self.breaker.lock().flow()
    }

    async fn consume(&self, Claimed { delivery, .. }: Claimed) -> Option<Ending> {
        let sent = Instant::now();
        let forwarded = self.destination.send(&delivery, self.clock.now()).await;
        let mut breaker = self.breaker.lock();
        let was_down = breaker.flow() != Flow::Free;
        breaker.note(delivery.id, &forwarded, sent, Instant::now());
        let is_down = breaker.flow() != Flow::Free;
        drop(breaker);
        match (was_down, is_down) {
            (false, true) => tracing::warn!(source = delivery.source, "the destination is down; probing it"),
            (true, false) => tracing::info!(source = delivery.source, "the destination is back"),
            _ => {}
        }
        Some(match forwarded {
            Forwarded::Accepted => Ending::Completed,
            Forwarded::Refused(fault) => Ending::GaveUp(fault),
            Forwarded::Failed(fault) | Forwarded::Unavailable(fault) if is_down => Ending::Deferred(fault),
            Forwarded::Failed(fault) | Forwarded::Unavailable(fault) => Ending::Failed(fault, None),
        })
    }
}
