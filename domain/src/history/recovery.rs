//! What a recovery applies to.

use chrono::TimeDelta;

use super::{BadFilter, FromParams, Params, Period};
use crate::source::SourceName;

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

impl FromParams for Recovery {
    fn take(params: &mut Params) -> Result<Self, BadFilter> {
        let source = params.label("source", SourceName::MAX_BYTES)?;
        let source = source.ok_or_else(|| BadFilter::new("source", "name the source whose rejections to recover"))?;
        let sent_to = params.label("sent_to", SourceName::MAX_BYTES)?.unwrap_or_else(|| source.clone());
        let accepted =
            "how far this clock was ahead, such as 600 (seconds) or 10m, or -2h if it was behind; at most a day";
        let clock_offset = params.one("clock_offset", accepted, offset)?.unwrap_or_default();
        Ok(Self { source, sent_to, period: Period::take(params)?, clock_offset })
    }
}

fn offset(text: &str) -> Option<TimeDelta> {
    let offset = match text.parse() {
        Ok(seconds) => TimeDelta::try_seconds(seconds)?,
        Err(_) => {
            let length = humantime::parse_duration(text.strip_prefix(['+', '-']).unwrap_or(text)).ok()?;
            TimeDelta::from_std(length).ok()? * if text.starts_with('-') { -1 } else { 1 }
        }
    };
    (offset.abs() <= Recovery::LARGEST_OFFSET).then_some(offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_has_a_sign_and_is_at_most_a_day() {
        for (text, seconds) in [("600", 600), ("-45", -45), ("+10m", 600), ("-1h30m", -5400), ("1d", 86_400)] {
            assert_eq!(offset(text), Some(TimeDelta::seconds(seconds)), "{text}");
        }
        for text in ["86401", "-25h", "--5m", "soon", "-9223372036854775808", "9999999999y"] {
            assert_eq!(offset(text), None, "{text}");
        }
    }
}
