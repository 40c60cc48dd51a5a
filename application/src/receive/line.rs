//! The requests that wait for a writer: verified ones first, then all others.

use std::collections::VecDeque;

use hookproof_domain::store::StoreError;
use tokio::sync::{OwnedSemaphorePermit, oneshot};

use super::{Answer, Entry};

pub(super) type Job = (Entry, Reply);

/// Where an entry's result goes. It holds the entry's place until then.
pub(super) struct Reply {
    pub(super) sender: oneshot::Sender<Result<Answer, StoreError>>,
    pub(super) _place: OwnedSemaphorePermit,
}

#[derive(Default)]
pub(super) struct Line {
    queues: [VecDeque<Job>; 2],
    bytes: usize,
}

/// How much is waiting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Length {
    Empty,
    Short,
    /// Enough to be worth a writer of its own.
    Long,
}

const GROUP_ENTRIES: usize = 256;
const GROUP_BYTES: usize = 2 << 20;
/// The room in each group that verified requests leave for the others, whose senders wait too.
const ROOM_FOR_OTHERS: usize = 32;
/// A larger group is cut to a multiple of [`GROUP_STEP`], the sizes for which the store keeps statements prepared.
const ANY_SIZE_UP_TO: usize = 32;
const GROUP_STEP: usize = 8;

impl Line {
    /// The index of the entry's queue.
    pub(super) fn kind(entry: &Entry) -> usize {
        usize::from(entry.webhook.is_none())
    }

    pub(super) fn push(&mut self, job: Job) {
        self.bytes += job.0.stored_bytes();
        self.queues[Self::kind(&job.0)].push_back(job);
    }

    pub(super) fn length(&self) -> Length {
        match self.queues.iter().map(VecDeque::len).sum::<usize>() {
            0 => Length::Empty,
            entries if entries < GROUP_ENTRIES / 4 && self.bytes < GROUP_BYTES / 4 => Length::Short,
            _ => Length::Long,
        }
    }

    pub(super) fn take_group(&mut self) -> Vec<Job> {
        let mut group = Vec::new();
        let verified = self.queues[0].len().min(GROUP_ENTRIES - self.queues[1].len().min(ROOM_FOR_OTHERS));
        let for_verified = if verified > ANY_SIZE_UP_TO { verified - verified % GROUP_STEP } else { verified };
        for (queue, most) in self.queues.iter_mut().zip([for_verified, GROUP_ENTRIES]) {
            let mut bytes = 0;
            while group.len() < most
                && bytes < GROUP_BYTES
                && let Some(job) = queue.pop_front()
            {
                bytes += job.0.stored_bytes();
                group.push(job);
            }
            self.bytes -= bytes;
        }
        group
    }
}

impl Reply {
    pub(super) fn send(self, result: Result<Answer, StoreError>) {
        // The sender may have left; the work was done all the same.
        _ = self.sender.send(result);
    }
}
