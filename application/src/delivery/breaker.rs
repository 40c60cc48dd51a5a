//! Telling a destination that is down from events that it cannot take.

use std::{collections::HashMap, time::Duration};

use hookproof_domain::{id::Id, queue::Forwarded};
use tokio::time::Instant;

use super::Flow;

/// Takes a destination to be down once enough different events have failed in a row.
///
/// Events are counted, not failures, so that a few bad events run through their retries and end up dead.
#[derive(Default)]
pub(super) struct Breaker {
    /// The weight of each event that failed since the last answer.
    failed: HashMap<Id, u32>,
    down: Option<Down>,
}

struct Down {
    pause: Duration,
    probe_at: Instant,
}

/// Five events that did not reach the destination weigh as much as twenty-five that it failed on.
const DOWN_AT: u32 = 25;
const UNAVAILABLE: u32 = 5;
/// Short, so that a run of bad events that is taken for an outage costs little.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

impl Breaker {
    pub(super) fn flow(&self) -> Flow {
        self.down.as_ref().map_or(Flow::Free, |down| Flow::Probe(down.probe_at))
    }

    pub(super) fn note(&mut self, event: Id, forwarded: &Forwarded, sent: Instant, now: Instant) {
        let weight = match forwarded {
            Forwarded::Accepted | Forwarded::Refused(_) => return *self = Self::default(),
            Forwarded::Failed(_) => 1,
            Forwarded::Unavailable(_) => UNAVAILABLE,
        };
        let pause = match &self.down {
            Some(down) if sent >= down.probe_at => (down.pause * 2).min(LONGEST_PAUSE),
            // It was under way before the pause began, so it is no probe.
            Some(_) => return,
            None => {
                self.failed.insert(event, weight);
                if self.failed.values().sum::<u32>() < DOWN_AT {
                    return;
                }
                FIRST_PAUSE
            }
        };
        self.down = Some(Down { pause, probe_at: now + pause });
    }
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;
    use hookproof_domain::queue::Fault;

    use super::*;

    fn event() -> Id {
        Id::new(DateTime::UNIX_EPOCH)
    }

    #[test]
    fn one_event_that_keeps_failing_is_no_outage() {
        let (mut breaker, only, now) = (Breaker::default(), event(), Instant::now());
        (0..100).for_each(|_| breaker.note(only, &Forwarded::Unavailable(Fault::new("", "")), now, now));
        assert_eq!(breaker.flow(), Flow::Free);
    }

    #[test]
    fn probes_slow_down_to_a_limit_and_one_answer_ends_them() {
        let (mut breaker, mut now, failed) =
            (Breaker::default(), Instant::now(), Forwarded::Failed(Fault::new("", "")));
        (0..100).for_each(|_| breaker.note(event(), &failed, now, now));
        for millis in [250, 500, 1000, 2000, 4000, 8000, 10_000, 10_000] {
            now += Duration::from_millis(millis);
            assert_eq!(breaker.flow(), Flow::Probe(now));
            breaker.note(event(), &failed, now, now);
        }
        breaker.note(event(), &Forwarded::Accepted, now, now);
        assert_eq!(breaker.flow(), Flow::Free);
    }
}
