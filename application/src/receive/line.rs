//! The requests that wait for a writer: verified ones first, then all others, and each source in its turn.

use hookproof_domain::{
    store::{Failure, StoreError},
    verification::Answer,
};
use tokio::sync::oneshot;
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::{entry::Entry, fair::FairQueue, pace::Pace};

pub(super) type Job = (Entry, Reply);

/// Where an entry's result goes. A stop waits until then.
pub(super) struct Reply {
    pub(super) sender: oneshot::Sender<Result<Answer, StoreError>>,
    pub(super) _unfinished: TaskTrackerToken,
}

pub(super) struct Line {
    /// Apart, so that a flood cannot crowd out valid requests.
    verified: FairQueue<Job>,
    others: FairQueue<Job>,
    bytes: usize,
    pub(super) pace: Pace,
}

const GROUP_BYTES: usize = 1 << 20;
/// Verified requests leave one place in so many for the others, whose senders wait too.
const PLACE_FOR_OTHERS: usize = 8;

impl Line {
    pub(super) fn new(pace: Pace) -> Self {
        Self { verified: FairQueue::default(), others: FairQueue::default(), bytes: 0, pace }
    }

    pub(super) fn len(&self) -> usize {
        self.verified.len() + self.others.len()
    }

    /// Whether a group could take no more than is waiting.
    pub(super) fn fills_a_group(&self) -> bool {
        self.len() >= self.pace.group() || self.bytes >= GROUP_BYTES
    }

    /// If more wait than could be answered in time, the source with the most of them has its newest refused at once.
    pub(super) fn push(&mut self, job: Job) {
        self.bytes += job.0.stored_bytes();
        let queue = if job.0.is_verified() { &mut self.verified } else { &mut self.others };
        queue.push(job, |(entry, _)| entry.receipt().bounded_source());
        if queue.len() > self.pace.room()
            && let Some((entry, reply)) = queue.shed()
        {
            self.bytes -= entry.stored_bytes();
            reply.refuse_as_too_many();
        }
    }

    /// The next group. Unless `others_may_lead`, there is none without a verified request.
    pub(super) fn take_group(&mut self, others_may_lead: bool) -> Vec<Job> {
        let size = self.pace.group();
        let set_aside = size.div_ceil(PLACE_FOR_OTHERS);
        let mut group = Vec::with_capacity(size.min(self.len()));
        self.take(true, size - self.others.len().min(set_aside), &mut group);
        // A flood must not make a group slow that a verified request waits for.
        let others = match group.len() {
            0 if others_may_lead => size,
            0 => 0,
            verified => verified.max(set_aside).min(size - verified),
        };
        self.take(false, others, &mut group);
        group
    }

    /// Moves so many requests of one kind to the group, and refuses those on the way that have waited too long.
    fn take(&mut self, verified: bool, count: usize, group: &mut Vec<Job>) {
        let queue = if verified { &mut self.verified } else { &mut self.others };
        let longest_wait = self.pace.longest_wait();
        let full = group.len() + count;
        let mut bytes = 0;
        while group.len() < full
            && bytes < GROUP_BYTES
            && let Some((entry, reply)) = queue.pop()
        {
            self.bytes -= entry.stored_bytes();
            if entry.started.elapsed() > longest_wait {
                reply.refuse_as_too_many();
            } else {
                bytes += entry.stored_bytes();
                group.push((entry, reply));
            }
        }
    }
}

impl Reply {
    pub(super) fn send(self, result: Result<Answer, StoreError>) {
        // The sender may have left; the work was done all the same.
        _ = self.sender.send(result);
    }

    fn refuse_as_too_many(self) {
        self.send(Err(StoreError::new(Failure::Unavailable, "too many requests are waiting for the database")));
    }
}
