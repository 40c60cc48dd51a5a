//! Forms groups from the requests that are waiting. No request waits for company: a lone one is a group of one.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use hookproof_domain::store::StoreError;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot, watch},
    task::JoinSet,
    time::{Instant, sleep_until, timeout_at},
};

use super::{
    Answer, Entry,
    entry::ANSWER_WITHIN,
    log::{Attempted, RequestLog},
    writer::Writer,
};

pub(super) struct Groups {
    jobs: mpsc::UnboundedSender<(Entry, Reply)>,
    /// Places for verified requests and for all others, apart, so that a flood cannot crowd out valid ones.
    places: [Arc<Semaphore>; 2],
}

/// Where an entry's result goes. It holds the entry's place until then.
pub(super) struct Reply {
    sender: oneshot::Sender<Result<Answer, StoreError>>,
    _place: OwnedSemaphorePermit,
}

/// The most requests of each kind that wait or are being written. Past it the service is full.
const PLACES: u32 = 8192;
const GROUP_ENTRIES: usize = 256;
const GROUP_BYTES: usize = 2 << 20;
/// The room in each group that verified requests leave for the others, whose senders wait too.
const ROOM_FOR_OTHERS: usize = 32;
/// A larger group is cut to a multiple of [`GROUP_STEP`], the sizes for which the store keeps statements prepared.
const ANY_SIZE_UP_TO: usize = 32;
const GROUP_STEP: usize = 8;
/// Fewer writers make fuller groups. So a second one starts only when the first is down to waiting for its commit, or
/// when this many requests wait. More start only when those stall.
const WORTH_A_WRITER: usize = 64;
const STALL: Duration = Duration::from_millis(100);
const MOST_WRITERS: usize = 4;

impl Groups {
    pub(super) fn start<Tx: Send + Sync + 'static>(writer: Arc<Writer<Tx>>) -> Self {
        let (jobs, incoming) = mpsc::unbounded_channel();
        tokio::spawn(dispatch(incoming, writer));
        Self { jobs, places: [(); 2].map(|()| Arc::new(Semaphore::new(PLACES as usize))) }
    }

    /// Puts the entry in line, unless the line is full. It is written whether or not anyone waits for the result.
    pub(super) fn enqueue(&self, entry: Entry) -> Option<oneshot::Receiver<Result<Answer, StoreError>>> {
        let _place = self.places[kind(&entry)].clone().try_acquire_owned().ok()?;
        let (sender, answer) = oneshot::channel();
        _ = self.jobs.send((entry, Reply { sender, _place }));
        Some(answer)
    }

    pub(super) async fn submit(&self, entry: Entry, log: &RequestLog) -> Answer {
        let request = Attempted::from(&entry);
        let Some(answer) = self.enqueue(entry) else {
            return log.unavailable(&request, "too many requests are waiting for the database", None);
        };
        match timeout_at((request.started + ANSWER_WITHIN).into(), answer).await {
            Ok(Ok(Ok(answer))) => answer,
            Ok(Ok(Err(error))) => log.unavailable(&request, &error.message, error.code.as_deref()),
            Ok(Err(_)) | Err(_) => log.unavailable(&request, "the database did not answer in time", None),
        }
    }

    pub(super) async fn drain(&self) {
        for places in &self.places {
            _ = places.acquire_many(PLACES).await;
        }
    }
}

impl Reply {
    pub(super) fn send(self, result: Result<Answer, StoreError>) {
        // The sender may have left; the work was done all the same.
        _ = self.sender.send(result);
    }
}

async fn dispatch<Tx: Send + Sync + 'static>(
    mut incoming: mpsc::UnboundedReceiver<(Entry, Reply)>,
    writer: Arc<Writer<Tx>>,
) {
    let (mut waiting, mut writers, mut latest_start) = (Waiting::default(), JoinSet::new(), Instant::now());
    let (mut arrived, mut open) = (Vec::new(), true);
    // Each writer holds a receiver of this until its statements are sent.
    let staging = watch::Sender::new(());
    let busy_writers = if writer.parts.overlap_writes { 2 } else { 1 };
    while open || !waiting.is_empty() || !writers.is_empty() {
        let mut stalled = false;
        tokio::select! {
            biased;
            count = incoming.recv_many(&mut arrived, PLACES as usize), if open => open = count > 0,
            Some(_) = writers.join_next() => {}
            () = staging.closed(), if !waiting.is_empty() && writers.len() < busy_writers => {}
            () = sleep_until(latest_start + STALL), if !waiting.is_empty() && writers.len() < MOST_WRITERS => {
                stalled = true;
            }
        }
        arrived.drain(..).for_each(|job| waiting.push(job));
        while writers.try_join_next().is_some() {}
        while !waiting.is_empty()
            && (std::mem::take(&mut stalled)
                || writers.len() < busy_writers && (staging.is_closed() || waiting.is_plenty()))
        {
            writers.spawn(writer.clone().write(waiting.take_group(), staging.subscribe()));
            latest_start = Instant::now();
        }
    }
}

/// Verified requests, then all others.
#[derive(Default)]
struct Waiting {
    queues: [VecDeque<(Entry, Reply)>; 2],
    bytes: usize,
}

impl Waiting {
    fn push(&mut self, job: (Entry, Reply)) {
        self.bytes += job.0.stored_bytes();
        self.queues[kind(&job.0)].push_back(job);
    }

    fn is_empty(&self) -> bool {
        self.queues.iter().all(VecDeque::is_empty)
    }

    fn is_plenty(&self) -> bool {
        self.queues.iter().map(VecDeque::len).sum::<usize>() >= WORTH_A_WRITER || self.bytes >= GROUP_BYTES / 4
    }

    fn take_group(&mut self) -> Vec<(Entry, Reply)> {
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

fn kind(entry: &Entry) -> usize {
    usize::from(entry.webhook.is_none())
}
