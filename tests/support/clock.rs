//! A clock that tests move.

use std::sync::Arc;

use chrono::{SubsecRound, TimeDelta, Utc};
use hookproof_domain::clock::{Clock, Timestamp};
use parking_lot::Mutex;

/// A clock that stands still until it is moved. Clones share the time.
#[derive(Debug, Clone)]
pub struct TestClock(Arc<Mutex<Timestamp>>);

impl TestClock {
    /// Starts at the present whole second.
    pub fn new() -> Self {
        Self::at(Utc::now().trunc_subsecs(0))
    }

    /// Starts at `time`.
    pub fn at(time: Timestamp) -> Self {
        Self(Arc::new(Mutex::new(time)))
    }

    /// Jumps to `time`.
    pub fn set(&self, time: Timestamp) {
        *self.0.lock() = time;
    }

    /// Moves by `delta`, which may be negative.
    pub fn advance(&self, delta: TimeDelta) {
        *self.0.lock() += delta;
    }
}

impl Clock for TestClock {
    fn now(&self) -> Timestamp {
        self.0.lock().trunc_subsecs(6)
    }
}
