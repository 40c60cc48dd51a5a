//! The background work, and stopping it.

use std::{sync::OnceLock, time::Duration};

use tokio::time::{Instant, timeout_at};
use tokio_util::task::TaskTracker;

use super::{Hookproof, Parts};
use crate::scheduler::WebhookNonceCleanupScheduler;

/// The background work of a started receiver. It goes on until it is stopped or the runtime ends.
#[derive(Debug)]
#[must_use = "keep it, and await `shutdown` when the server has stopped"]
pub struct Running {
    hookproof: Hookproof,
    tasks: TaskTracker,
    stopped_at: OnceLock<Instant>,
}

const SHUTDOWN_WITHIN: Duration = Duration::from_secs(20);

impl Hookproof {
    /// Starts the handlers, the forwarders and the cleanup schedule on the current runtime. Call it once.
    pub fn start(&self) -> Running {
        let (tasks, Parts { consumers, stop, .. }) = (TaskTracker::new(), &*self.0);
        for worker in &consumers.workers {
            tasks.spawn(worker.clone().run(stop.clone()));
        }
        tasks.spawn(consumers.pull.clone().watch_leases());
        tasks.spawn(WebhookNonceCleanupScheduler::of(self.services()).run(stop.clone()));
        tasks.spawn(crate::operations::housekeeping(self.services()).keep_house(stop.clone()));
        tasks.close();
        Running { hookproof: self.clone(), tasks, stopped_at: OnceLock::new() }
    }
}

impl Running {
    /// Begins to stop: `/readyz` fails, long polls return, and workers take no further event.
    pub fn stop(&self) {
        self.stopped_at.get_or_init(Instant::now);
        self.hookproof.services().readiness.stop();
        self.hookproof.0.stop.cancel();
    }

    /// Stops, and waits for the requests and attempts under way. It returns at most 20 s after stopping began.
    pub async fn shutdown(self) {
        self.stop();
        let deadline = *self.stopped_at.get_or_init(Instant::now) + SHUTDOWN_WITHIN;
        let receive = &self.hookproof.services().receive;
        if timeout_at(deadline, async { tokio::join!(receive.drain(), self.tasks.wait()) }).await.is_err() {
            tracing::warn!("stopped with work unfinished; its events return when their leases end");
        }
    }
}
