//! What a worker asks of whatever takes its events.

use async_trait::async_trait;
use hookproof_domain::queue::Ending;
use tokio::time::Instant;

use super::claim::Claimed;

/// Takes events in this process.
#[async_trait]
pub trait Consumer: Send + Sync {
    /// Makes one attempt, within the worker's time limit. `None` means that it has ended the lease itself.
    async fn consume(&self, claimed: Claimed) -> Option<Ending>;

    /// Whether it wants events now.
    fn flow(&self) -> Flow {
        Flow::Free
    }

    /// Hears of an attempt before its task runs, so that the next [`flow`](Self::flow) already allows for it.
    fn note_started(&self) {}
}

/// Whether a consumer wants events.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    /// As many as there are, those due longest first.
    Free,
    /// Untried events first. The others may be what it hangs on, so they get only half of the slots.
    Wary,
    /// One, chosen as when wary, and not before this time.
    Probe(Instant),
}

impl Flow {
    /// The end of the pause, if no attempt may start now.
    pub(super) fn paused_until(self) -> Option<Instant> {
        match self {
            Self::Probe(at) if at > Instant::now() => Some(at),
            _ => None,
        }
    }
}
