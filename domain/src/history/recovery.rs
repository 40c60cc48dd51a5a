//! What a recovery applies to.

use chrono::TimeDelta;

use super::Period;

/// Which kept rejections to examine again, and as of when.
#[derive(Debug, Clone)]
pub struct Recovery {
    /// The source that verifies them and gets their events.
    pub source: String,
    /// The name or path that they were sent to, as their receipts' `source` has it.
    pub sent_to: String,
    /// When they arrived, by the clock as it was.
    pub period: Period,
    /// How far the clock was ahead then; negative if it was behind.
    pub clock_offset: TimeDelta,
}

impl Recovery {
    /// The largest `clock_offset`, either way. A clock is not wrong by more, and an old capture is.
    pub const LARGEST_OFFSET: TimeDelta = TimeDelta::days(1);
}
