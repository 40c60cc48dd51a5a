//! The cap on the bytes of all bodies that are held at once.
//!
//! Bytes are charged as they arrive, so declaring a length costs a stranger nothing and gains it nothing.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use tokio::sync::{Notify, Semaphore};

pub(super) struct Budget {
    cap: usize,
    held: AtomicUsize,
    freed: Notify,
    /// Asks stalled uploads to give up their bytes.
    pressure: Notify,
    /// Each waiting upload also holds its connection's buffers, so only a few may wait.
    waiting_places: Semaphore,
}

/// The bytes that one body holds until it is dropped.
pub(super) struct Charge {
    budget: Arc<Budget>,
    bytes: usize,
}

const WAITING_PLACES: usize = 64;
const WAIT_FOR_ROOM: Duration = Duration::from_secs(3);
const PRESSURE_EVERY: Duration = Duration::from_millis(100);

impl Budget {
    pub(super) fn new(cap: usize) -> Self {
        let waiting_places = Semaphore::new(WAITING_PLACES);
        Self { cap, held: AtomicUsize::new(0), freed: Notify::new(), pressure: Notify::new(), waiting_places }
    }

    /// Resolves when another upload finds no room.
    pub(super) async fn wanted(&self) {
        self.pressure.notified().await;
    }
}

impl Charge {
    pub(super) fn new(budget: &Arc<Budget>) -> Self {
        Self { budget: budget.clone(), bytes: 0 }
    }

    /// Charges more bytes, waiting briefly for room. Returns whether there was any.
    pub(super) async fn grow(&mut self, bytes: usize, completes_body: bool) -> bool {
        if self.try_grow(bytes, completes_body) {
            return true;
        }
        let budget = self.budget.clone();
        budget.pressure.notify_waiters();
        let Ok(_place) = budget.waiting_places.try_acquire() else { return false };
        let wait = async {
            while !self.try_grow(bytes, completes_body) {
                if tokio::time::timeout(PRESSURE_EVERY, budget.freed.notified()).await.is_err() {
                    budget.pressure.notify_waiters();
                }
            }
        };
        tokio::time::timeout(WAIT_FOR_ROOM, wait).await.is_ok()
    }

    /// Unfinished bodies leave a quarter of the cap, so that one which arrives whole is served however many stall.
    /// A body that is alone always fits: its own limit bounds it.
    fn try_grow(&mut self, bytes: usize, completes_body: bool) -> bool {
        let Budget { cap, held, .. } = &*self.budget;
        let limit = if completes_body { *cap } else { cap - cap / 4 };
        let grown = |held: usize| (held + bytes <= limit || held == self.bytes).then_some(held + bytes);
        let fits = held.fetch_update(Ordering::Relaxed, Ordering::Relaxed, grown).is_ok();
        self.bytes += if fits { bytes } else { 0 };
        fits
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.budget.held.fetch_sub(self.bytes, Ordering::Relaxed);
        if self.budget.waiting_places.available_permits() < WAITING_PLACES {
            self.budget.freed.notify_waiters();
        }
    }
}
