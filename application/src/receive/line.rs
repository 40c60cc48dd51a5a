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
    split_bytes: usize,
    pub(super) pace: Pace,
}

const GROUP_BYTES: usize = 1 << 20;
/// The most that the items of waiting batches hold, but for the last batch to come.
const SPLIT_BYTES: usize = 128 << 20;
/// Verified requests leave one place in so many for the others, whose senders wait too.
const PLACE_FOR_OTHERS: usize = 8;

impl Line {
    pub(super) fn new(pace: Pace) -> Self {
        Self { verified: FairQueue::default(), others: FairQueue::default(), bytes: 0, split_bytes: 0, pace }
    }

    pub(super) fn len(&self) -> usize {
        self.verified.len() + self.others.len()
    }

    /// Whether a group could take no more than is waiting.
    pub(super) fn fills_a_group(&self) -> bool {
        self.verified.places() + self.others.len() >= self.pace.group() || self.bytes >= GROUP_BYTES
    }

    /// If more wait than could be answered in time, the sender with the most of them has its newest refused at once.
    pub(super) fn push(&mut self, job: Job) {
        let split_bytes = job.0.split_bytes();
        if split_bytes > 0 && self.split_bytes > self.split_room(&job.0) {
            return job.1.refuse_as_too_many();
        }
        self.bytes += job.0.stored_bytes();
        self.split_bytes += split_bytes;
        let queue = if job.0.is_verified() { &mut self.verified } else { &mut self.others };
        // No request takes more than one group, however small groups are now.
        let ahead = queue.places().min(queue.len() * self.pace.group());
        let is_full = queue.len() >= self.pace.room() || ahead >= self.pace.room_in_places();
        let places = job.0.places();
        queue.push(job, places, |(entry, _)| (entry.receipt().bounded_source(), entry.receipt().tenant.as_deref()));
        if is_full && let Some((entry, reply)) = queue.shed() {
            self.bytes -= entry.stored_bytes();
            self.split_bytes -= entry.split_bytes();
            reply.refuse_as_too_many();
        }
    }

    /// A tenant that is in line already leaves half of the room for batches to the others.
    fn split_room(&self, entry: &Entry) -> usize {
        let receipt = entry.receipt();
        let is_in_line = receipt.tenant.as_ref().is_some_and(|tenant| self.verified.holds(&receipt.source, tenant));
        if is_in_line { SPLIT_BYTES / 2 } else { SPLIT_BYTES }
    }

    /// The next group. Unless `others_may_lead`, there is none without a verified request.
    pub(super) fn take_group(&mut self, others_may_lead: bool) -> Vec<Job> {
        let size = self.pace.group();
        let set_aside = size.div_ceil(PLACE_FOR_OTHERS);
        let mut group = Vec::with_capacity(size.min(self.len()));
        let taken = self.take(true, size - self.others.len().min(set_aside), &mut group);
        // A flood must not make a group slow that a verified request waits for.
        let others = match taken {
            0 if others_may_lead => size,
            0 => 0,
            // A batch may reach past its places, and must not take those that are set aside.
            _ => group.len().max(set_aside).min(size.saturating_sub(taken).max(set_aside)),
        };
        self.take(false, others, &mut group);
        group
    }

    /// Fills so many places with requests of one kind, and refuses those on the way that have waited too long.
    /// Returns how many it filled.
    fn take(&mut self, verified: bool, places: usize, group: &mut Vec<Job>) -> usize {
        let queue = if verified { &mut self.verified } else { &mut self.others };
        let longest_wait = self.pace.longest_wait();
        let mut taken = 0;
        let mut bytes = 0;
        while taken < places
            && bytes < GROUP_BYTES
            && let Some((entry, reply)) = queue.pop()
        {
            let own_bytes = entry.stored_bytes();
            self.bytes -= own_bytes;
            self.split_bytes -= entry.split_bytes();
            if entry.started.elapsed() > longest_wait {
                reply.refuse_as_too_many();
            } else {
                taken += entry.places();
                bytes += own_bytes;
                group.push((entry, reply));
            }
        }
        taken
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
