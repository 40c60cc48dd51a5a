//! A limit on how fast one kind of log line is written.

use std::{
    num::NonZeroU32,
    sync::atomic::{AtomicU64, Ordering},
};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};

pub(crate) struct Throttle {
    lines: DefaultDirectRateLimiter,
    suppressed: AtomicU64,
}

const LINES_PER_SECOND: NonZeroU32 = NonZeroU32::new(10).unwrap();
const LINES_AT_ONCE: NonZeroU32 = NonZeroU32::new(100).unwrap();

impl Throttle {
    pub(crate) fn new() -> Self {
        let quota = Quota::per_second(LINES_PER_SECOND).allow_burst(LINES_AT_ONCE);
        Self { lines: RateLimiter::direct(quota), suppressed: AtomicU64::new(0) }
    }

    /// If a line may be written: how many were left out since the last one.
    pub(crate) fn pass(&self) -> Option<u64> {
        if self.lines.check().is_ok() {
            return Some(self.suppressed.swap(0, Ordering::Relaxed));
        }
        self.suppressed.fetch_add(1, Ordering::Relaxed);
        None
    }
}
