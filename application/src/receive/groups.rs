//! Hands the waiting requests to writers, in groups of even size. A request that finds no writer at work never waits.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use hookproof_domain::{store::StoreError, verification::Answer};
use parking_lot::Mutex;
use tokio::{
    runtime::Handle,
    sync::oneshot,
    time::{sleep, timeout_at},
};
use tokio_util::task::TaskTracker;

use super::{
    entry::{ANSWER_WITHIN, Entry},
    line::{Job, Line, Reply},
    log::Attempted,
    pace::Pace,
    writer::Writer,
};

pub(super) struct Groups<Tx> {
    writer: Arc<Writer<Tx>>,
    state: Mutex<State>,
    runtime: Handle,
    unfinished: TaskTracker,
}

struct State {
    line: Line,
    /// How many groups are being written, and how many requests they hold.
    writers: usize,
    writing: usize,
    /// How many groups are written at once as long as none is slow.
    usual_writers: usize,
    /// The most requests that were waiting or being written at once, of late.
    crowd: usize,
    latest_start: Instant,
    is_watched: bool,
}

/// When no group has started for this long, the writers are taken to be stuck, and another joins them.
const STALL: Duration = Duration::from_millis(100);
const MOST_WRITERS: usize = 4;
const USUAL_WRITERS: usize = 3;

impl<Tx: Clone + Send + Sync + 'static> Groups<Tx> {
    /// Writers run on the current runtime. Each request counts as a task of `unfinished` until it is answered.
    pub(super) fn new(writer: Arc<Writer<Tx>>, unfinished: TaskTracker) -> Arc<Self> {
        let overlaps = writer.parts.overlap_writes;
        let state = State {
            line: Line::new(Pace::new(if overlaps { MOST_WRITERS } else { 1 })),
            writers: 0,
            writing: 0,
            usual_writers: if overlaps { USUAL_WRITERS } else { 1 },
            crowd: 0,
            latest_start: Instant::now(),
            is_watched: false,
        };
        Arc::new(Self { writer, state: Mutex::new(state), runtime: Handle::current(), unfinished })
    }

    /// Puts the entry in line. It is written whether or not anyone waits for the result.
    pub(super) fn enqueue(self: &Arc<Self>, entry: Entry) -> oneshot::Receiver<Result<Answer, StoreError>> {
        let (sender, answer) = oneshot::channel();
        let mut state = self.state.lock();
        state.line.push((entry, Reply { sender, _unfinished: self.unfinished.token() }));
        state.crowd = state.crowd.max(state.line.len() + state.writing);
        self.start_writers(&mut state);
        if state.line.len() > 0 && !std::mem::replace(&mut state.is_watched, true) {
            self.runtime.spawn(self.clone().watch_for_stalls());
        }
        answer
    }

    pub(super) async fn submit(self: &Arc<Self>, entry: Entry) -> Answer {
        let request = Attempted::from(&entry);
        let error = match timeout_at((request.started + ANSWER_WITHIN).into(), self.enqueue(entry)).await {
            Ok(Ok(Ok(answer))) => return answer,
            Ok(Ok(Err(error))) => error,
            Ok(Err(_)) | Err(_) => StoreError::late(),
        };
        self.writer.log.unavailable(&request, &error.message, error.code.as_deref())
    }

    fn start_writers(self: &Arc<Self>, state: &mut State) {
        while state.wants_a_writer() && self.start_writer(state) {}
    }

    /// Returns whether there was a group for it.
    fn start_writer(self: &Arc<Self>, state: &mut State) -> bool {
        // The last writer is kept for verified requests.
        let group = state.line.take_group(state.writers + 1 < MOST_WRITERS);
        if group.is_empty() {
            return false;
        }
        state.writers += 1;
        state.writing += group.len();
        state.latest_start = Instant::now();
        self.runtime.spawn(self.clone().write(group));
        true
    }

    async fn write(self: Arc<Self>, group: Vec<Job>) {
        let requests = group.len();
        let places = group.iter().map(|(entry, _)| entry.places()).sum();
        let started = Instant::now();
        // A panic must not leave the writer counted for good.
        let answers = std::panic::AssertUnwindSafe(self.writer.write(group));
        _ = futures_util::FutureExt::catch_unwind(answers).await;

        let mut state = self.state.lock();
        state.line.pace.note(places, started.elapsed());
        state.writers -= 1;
        state.writing -= requests;
        state.crowd -= state.crowd.div_ceil(16);
        self.start_writers(&mut state);
    }

    /// Runs for as long as requests wait.
    async fn watch_for_stalls(self: Arc<Self>) {
        loop {
            sleep(STALL).await;
            let mut state = self.state.lock();
            if state.line.len() == 0 {
                state.is_watched = false;
                return;
            }
            if state.latest_start.elapsed() >= STALL && state.writers < MOST_WRITERS {
                self.start_writer(&mut state);
            }
        }
    }
}

impl State {
    /// A group costs much the same whatever its size, so beside another it starts only once it has its share of the
    /// crowd. Senders that wait for their answers then settle into groups of even size.
    fn wants_a_writer(&self) -> bool {
        let has_its_share = self.line.len() * self.usual_writers >= self.crowd || self.line.fills_a_group();
        self.line.len() > 0 && (self.writers == 0 || self.writers < self.usual_writers && has_its_share)
    }
}
