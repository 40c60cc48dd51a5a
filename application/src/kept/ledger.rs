//! One instance's account of a room: the latest reading of the table, and what it has admitted since.

use std::{
    mem,
    sync::{Arc, Weak},
    time::Duration,
};

use hookproof_domain::kept_rejection::{Footprint, KEPT_BYTES_PER_SOURCE, KeptRejection, Room};
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, watch},
    time::{Instant, timeout_at},
};

pub(super) struct Ledger {
    state: Mutex<State>,
    is_read: watch::Sender<bool>,
    opened: Instant,
    /// Calls the trimmer before its time.
    pub(super) urgent: Notify,
}

struct State {
    room: Room,
    unsettled: Vec<Admitted>,
    unsettled_bytes: u64,
    /// Whether a request has asked for room since the latest reading began.
    is_asked: bool,
}

/// A row that no finished reading is known to have met.
struct Admitted {
    footprint: Footprint,
    writing: Weak<KeptRejection>,
    /// Whether its transaction had ended when the latest reading began. Then that reading has it, if it exists.
    is_covered: bool,
}

/// Past this, requests go ahead as if the room were empty: a slow database is no reason to lose one.
const FIRST_READING_WITHIN: Duration = Duration::from_secs(1);
/// The most that an instance writes ahead of its trimmer. It bounds the table while readings or deletions fail, and
/// while other instances fill the same room.
const MOST_UNSETTLED_BYTES: u64 = KEPT_BYTES_PER_SOURCE;
const URGENT_BYTES: u64 = MOST_UNSETTLED_BYTES / 16;

impl Ledger {
    pub(super) fn new() -> Self {
        let room = Room::new(KEPT_BYTES_PER_SOURCE);
        Self {
            state: Mutex::new(State { room, unsettled: Vec::new(), unsettled_bytes: 0, is_asked: false }),
            is_read: watch::Sender::new(false),
            opened: Instant::now(),
            urgent: Notify::new(),
        }
    }

    pub(super) async fn first_reading(&self) {
        let mut is_read = self.is_read.subscribe();
        _ = timeout_at(self.opened + FIRST_READING_WITHIN, is_read.wait_for(|is_read| *is_read)).await;
    }

    pub(super) fn admit(&self, candidate: KeptRejection) -> Option<Arc<KeptRejection>> {
        let footprint = candidate.footprint();
        let mut state = self.state.lock();
        state.is_asked = true;
        if !state.room.admits(&footprint) || state.unsettled_bytes + footprint.bytes > MOST_UNSETTLED_BYTES {
            return None;
        }
        state.room.add(footprint);
        // Nothing is deleted on this account, since the newcomer may yet be rolled back. The trimmer goes by the table.
        state.room.trim();
        let admitted = Arc::new(candidate);
        state.unsettled.push(Admitted { footprint, writing: Arc::downgrade(&admitted), is_covered: false });
        state.unsettled_bytes += footprint.bytes;
        if state.unsettled_bytes >= URGENT_BYTES {
            self.urgent.notify_one();
        }
        Some(admitted)
    }

    pub(super) fn begin_reading(&self) {
        let mut state = self.state.lock();
        state.is_asked = false;
        for admitted in &mut state.unsettled {
            admitted.is_covered = admitted.writing.strong_count() == 0;
        }
    }

    /// Takes on the room as the table has it, with the rows that the reading may have missed.
    pub(super) fn finish_reading(&self, mut room: Room) {
        let mut state = self.state.lock();
        state.unsettled.retain(|admitted| !admitted.is_covered);
        state.unsettled_bytes = state.unsettled.iter().map(|admitted| admitted.footprint.bytes).sum();
        state.unsettled.iter().for_each(|admitted| room.add(admitted.footprint));
        room.trim();
        // The old account may be large, and is freed after the lock.
        mem::swap(&mut state.room, &mut room);
        drop(state);
        self.is_read.send_replace(true);
    }

    pub(super) fn is_idle(&self) -> bool {
        let state = self.state.lock();
        !state.is_asked && state.unsettled.is_empty()
    }
}
