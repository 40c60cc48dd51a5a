//! The events that a worker holds, at each stage: claiming, waiting, running, ended, saving.

use std::collections::VecDeque;

use hookproof_domain::{
    queue::{Ending, Lease},
    store::StoreError,
};
use tokio::{task::JoinSet, time::Instant};

use super::{claim::Claimed, window::Window};

#[derive(Default)]
pub(super) struct Held {
    pub(super) claiming: JoinSet<Result<Vec<Claimed>, StoreError>>,
    pub(super) waiting: VecDeque<Claimed>,
    pub(super) running: JoinSet<Finished>,
    pub(super) ended: Vec<(Lease, Ending)>,
    pub(super) saving: JoinSet<()>,
    pub(super) window: Window,
    /// The bytes of the events that are waiting or running.
    bytes: usize,
    /// Whether the latest claim brought an event that must run alone. Nothing more is claimed until it has.
    isolating: bool,
}

/// An attempt that is over.
pub(super) struct Finished {
    pub(super) lease: Lease,
    pub(super) bytes: usize,
    pub(super) ending: Option<Ending>,
}

/// What one of the worker's tasks came to.
pub(super) enum Progress {
    Moved,
    NothingDue,
    ClaimFailed,
}

/// No claim is made above either of these.
const HELD_BYTES: usize = 32 << 20;
const UNSAVED: usize = 1024;

impl Held {
    /// Waits for a task to end, and moves its events to their next stage. It is safe to cancel.
    pub(super) async fn progress(&mut self) -> Progress {
        tokio::select! {
            Some(first) = self.running.join_next() => {
                let mut joined = Some(first);
                while let Some(result) = joined {
                    if let Ok(finished) = result {
                        self.finish(finished);
                    }
                    joined = self.running.try_join_next();
                }
                Progress::Moved
            }
            Some(claimed) = self.claiming.join_next() => match claimed {
                Ok(Ok(claimed)) => self.take(claimed),
                _ => Progress::ClaimFailed,
            },
            Some(_) = self.saving.join_next() => Progress::Moved,
            else => std::future::pending().await,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.claiming.is_empty() && self.waiting.is_empty() && self.is_idle()
    }

    /// Whether every attempt that began is over and saved.
    pub(super) fn is_idle(&self) -> bool {
        self.running.is_empty() && self.ended.is_empty() && self.saving.is_empty()
    }

    pub(super) fn may_claim(&self) -> bool {
        let has_room = self.bytes < HELD_BYTES && self.ended.len() < UNSAVED;
        has_room && self.claiming.is_empty() && (!self.isolating || self.is_empty())
    }

    /// Ends the leases of the longest-waiting events, for as long as `is_unwanted` holds.
    pub(super) fn give_back(&mut self, is_unwanted: impl Fn(&Claimed) -> bool) {
        while let Some(claimed) = self.waiting.pop_front_if(|next| is_unwanted(next)) {
            self.bytes -= claimed.delivery.body().len();
            self.ended.push((claimed.lease, Ending::Unstarted));
        }
    }

    fn take(&mut self, claimed: Vec<Claimed>) -> Progress {
        let progress = if claimed.is_empty() { Progress::NothingDue } else { Progress::Moved };
        self.bytes += claimed.iter().map(|each| each.delivery.body().len()).sum::<usize>();
        self.isolating = claimed.iter().any(|each| each.alone);
        self.waiting.extend(claimed);
        progress
    }

    fn finish(&mut self, Finished { lease, bytes, ending }: Finished) {
        self.bytes -= bytes;
        self.ended.extend(ending.map(|ending| (lease, ending)));
        self.window.note_finished(Instant::now());
    }
}
