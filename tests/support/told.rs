//! What the senders of a load were told.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

/// Every attempt of a load.
pub struct Told {
    pub attempts: Vec<Attempt>,
    pub elapsed: Duration,
}

/// One request and its fate.
#[derive(Debug, Clone)]
pub struct Attempt {
    pub number: usize,
    pub event_id: String,
    pub answer: Answer,
    pub sent: Instant,
    pub took: Duration,
}

/// How a request ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    /// The server answered.
    Status(u16),
    /// No connection was made, so nothing was sent.
    Refused,
    /// The connection ended without an answer.
    Cut,
}

impl Answer {
    /// Whether the sender may now forget the event.
    pub fn is_acknowledgement(self) -> bool {
        matches!(self, Self::Status(200..300))
    }
}

impl Told {
    /// The ids of the events that were answered 2xx.
    pub fn acknowledged(&self) -> BTreeSet<String> {
        self.attempts.iter().filter(|a| a.answer.is_acknowledgement()).map(|a| a.event_id.clone()).collect()
    }

    /// How many attempts were answered `status`.
    pub fn count(&self, status: u16) -> usize {
        self.attempts.iter().filter(|attempt| attempt.answer == Answer::Status(status)).count()
    }

    /// How often each answer was given.
    pub fn answers(&self) -> BTreeMap<Answer, usize> {
        let mut counts = BTreeMap::new();
        for attempt in &self.attempts {
            *counts.entry(attempt.answer).or_default() += 1;
        }
        counts
    }

    /// Asserts that there were attempts, and that each was answered with one of `statuses`.
    #[track_caller]
    pub fn assert_only(&self, statuses: &[u16]) {
        let expected: usize = statuses.iter().map(|&status| self.count(status)).sum();
        assert!(expected > 0 && expected == self.attempts.len(), "wanted only {statuses:?}: {:?}", self.answers());
    }

    /// Attempts a second.
    pub fn per_second(&self) -> f64 {
        self.attempts.len() as f64 / self.elapsed.as_secs_f64()
    }

    /// The time within which this share of attempts ended: 0.5 is the median, 1.0 the slowest.
    pub fn latency(&self, share: f64) -> Duration {
        let mut times: Vec<_> = self.attempts.iter().map(|attempt| attempt.took).collect();
        times.sort_unstable();
        times[((times.len() - 1) as f64 * share) as usize]
    }
}
