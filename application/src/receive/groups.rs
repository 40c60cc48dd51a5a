//! Hands the waiting requests to writers. No request waits for company: a lone one is a group of one.

use std::{mem, sync::Arc, time::Duration};

use hookproof_domain::store::StoreError;
use parking_lot::Mutex;
use tokio::{
    sync::{Semaphore, oneshot, watch},
    task::JoinSet,
    time::{Instant, sleep_until, timeout_at},
};

use super::{
    Answer, Entry,
    entry::ANSWER_WITHIN,
    line::{Length, Line, Reply},
    log::{Attempted, RequestLog},
    writer::Writer,
};

pub(super) struct Groups {
    line: Arc<Mutex<Line>>,
    /// Rung only when the line's [`Length`] changes, since waking another thread costs more than verifying a request.
    bell: watch::Sender<()>,
    /// Places for verified requests and for all others, apart, so that a flood cannot crowd out valid ones.
    places: [Arc<Semaphore>; 2],
}

/// The most requests of each kind that wait or are being written. Past it the service is full.
const PLACES: u32 = 8192;
/// When no group has started for this long, the writers are taken to be stuck, and another joins them.
const STALL: Duration = Duration::from_millis(100);
const MOST_WRITERS: usize = 4;

impl Groups {
    pub(super) fn start<Tx: Send + Sync + 'static>(writer: Arc<Writer<Tx>>) -> Self {
        let (line, (bell, rung)) = (Arc::<Mutex<Line>>::default(), watch::channel(()));
        tokio::spawn(dispatch(line.clone(), rung, writer));
        Self { line, bell, places: [(); 2].map(|()| Arc::new(Semaphore::new(PLACES as usize))) }
    }

    /// Puts the entry in line, unless the line is full. It is written whether or not anyone waits for the result.
    pub(super) fn enqueue(&self, entry: Entry) -> Option<oneshot::Receiver<Result<Answer, StoreError>>> {
        let _place = self.places[Line::kind(&entry)].clone().try_acquire_owned().ok()?;
        let (sender, answer) = oneshot::channel();
        let mut line = self.line.lock();
        let before = line.length();
        line.push((entry, Reply { sender, _place }));
        if line.length() != before {
            drop(line);
            self.bell.send_replace(());
        }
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

/// Fewer writers make fuller groups. So a second one starts only when the first is down to waiting for its commit,
/// and a third only for a long line.
async fn dispatch<Tx: Send + Sync + 'static>(
    line: Arc<Mutex<Line>>,
    mut bell: watch::Receiver<()>,
    writer: Arc<Writer<Tx>>,
) {
    let (mut writers, mut latest_start, mut open, mut stalled) = (JoinSet::new(), Instant::now(), true, false);
    // Each writer holds a receiver of this until its statements are sent.
    let staging = watch::Sender::new(());
    let (for_short, for_long) = if writer.parts.overlap_writes { (2, 3) } else { (1, 1) };
    loop {
        while writers.try_join_next().is_some() {}
        let length = line.lock().length();
        let starts = match length {
            Length::Empty if !open && writers.is_empty() => return,
            Length::Empty => false,
            Length::Short => writers.len() < for_short && staging.is_closed(),
            Length::Long => writers.len() < for_long,
        };
        if mem::take(&mut stalled) || starts {
            let group = line.lock().take_group();
            writers.spawn(writer.clone().write(group, staging.subscribe()));
            latest_start = Instant::now();
            continue;
        }
        let waits = length != Length::Empty;
        tokio::select! {
            rung = bell.changed(), if open => open = rung.is_ok(),
            Some(_) = writers.join_next() => {}
            () = staging.closed(), if waits && writers.len() < for_short => {}
            () = sleep_until(latest_start + STALL), if waits && writers.len() < MOST_WRITERS => stalled = true,
        }
    }
}
