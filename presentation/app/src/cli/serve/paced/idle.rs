//! The cap on the memory of a listener's idle connections. Past it, those that cost most and say least are closed.

use std::{
    cmp::Reverse,
    sync::{
        Arc, Mutex, PoisonError, Weak,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    task::Waker,
};

use futures_util::task::AtomicWaker;

/// A listener's open connections.
#[derive(Default)]
pub struct Connections {
    seats: Mutex<Vec<Weak<Seat>>>,
    /// All the memory that connections have ever taken. Every [`SWEEP_BYTES`] of it begin a new round.
    taken: AtomicUsize,
}

/// One connection among them.
pub struct Seat {
    connections: Arc<Connections>,
    bytes: AtomicUsize,
    /// The round in which it last read or wrote.
    heard_in: AtomicUsize,
    is_serving: AtomicBool,
    is_dismissed: AtomicBool,
    task: AtomicWaker,
}

/// Room for about 2,400 connections whose buffers have never grown.
const IDLE_BYTES: usize = 48 << 20;
/// A new connection's two buffers and its task.
const CONNECTION_BYTES: usize = 20 << 10;
const FIRST_BUFFER_BYTES: usize = 8 << 10;
const SWEEP_BYTES: usize = 4 << 20;

impl Connections {
    /// Counts a new connection until its seat is dropped.
    pub fn admit(self: &Arc<Self>) -> Arc<Seat> {
        let seat = Arc::new(Seat {
            connections: self.clone(),
            bytes: AtomicUsize::new(CONNECTION_BYTES),
            heard_in: AtomicUsize::new(self.round()),
            is_serving: AtomicBool::new(false),
            is_dismissed: AtomicBool::new(false),
            task: AtomicWaker::new(),
        });
        self.seats.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::downgrade(&seat));
        self.note_growth(CONNECTION_BYTES);
        seat
    }

    fn round(&self) -> usize {
        self.taken.load(Relaxed) / SWEEP_BYTES
    }

    fn note_growth(&self, bytes: usize) {
        let before = self.taken.fetch_add(bytes, Relaxed);
        if before % SWEEP_BYTES + bytes >= SWEEP_BYTES {
            self.sweep();
        }
    }

    fn sweep(&self) {
        let mut seats = self.seats.lock().unwrap_or_else(PoisonError::into_inner);
        seats.retain(|seat| seat.strong_count() > 0);
        let mut idle: Vec<_> = seats.iter().filter_map(Weak::upgrade).filter(|seat| seat.is_idle()).collect();
        drop(seats);
        let total: usize = idle.iter().map(|seat| seat.bytes.load(Relaxed)).sum();
        let Some(mut excess) = total.checked_sub(IDLE_BYTES) else { return };
        let round = self.round();
        idle.sort_by_cached_key(|seat| {
            let silent_rounds = round.saturating_sub(seat.heard_in.load(Relaxed));
            Reverse(seat.bytes.load(Relaxed).saturating_mul(silent_rounds))
        });
        for seat in idle {
            seat.is_dismissed.store(true, Relaxed);
            seat.task.wake();
            let Some(left) = excess.checked_sub(seat.bytes.load(Relaxed)) else { return };
            excess = left;
        }
    }
}

impl Seat {
    /// Says whether a request is being served. Its body's own limits hold meanwhile.
    pub fn set_serving(&self, is_serving: bool) {
        self.is_serving.store(is_serving, Relaxed);
        self.is_dismissed.store(false, Relaxed);
    }

    /// Notes that bytes came or went.
    pub(super) fn note_traffic(&self) {
        self.heard_in.store(self.connections.round(), Relaxed);
    }

    /// Notes the free part of the read buffer. That is all there is to see of it, and is half of one that has doubled.
    pub(super) fn note_buffer(&self, free_bytes: usize) {
        let bytes = CONNECTION_BYTES + 2 * free_bytes.saturating_sub(FIRST_BUFFER_BYTES);
        let before = self.bytes.load(Relaxed);
        if bytes > before {
            self.bytes.store(bytes, Relaxed);
            self.connections.note_growth(bytes - before);
        }
    }

    /// Whether the connection is to be closed. If not, the task is woken once it is.
    pub(super) fn is_dismissed(&self, task: &Waker) -> bool {
        self.task.register(task);
        self.is_dismissed.load(Relaxed) && !self.is_serving.load(Relaxed)
    }

    fn is_idle(&self) -> bool {
        !self.is_serving.load(Relaxed) && !self.is_dismissed.load(Relaxed)
    }
}
