//! An event's place in the queue, and every change to it.

use std::time::Duration;

use chrono::SubsecRound;

use super::{Attempt, AttemptResult, Ending, Fault, Lease};
use crate::{
    clock::Timestamp,
    event::{Event, EventStatus},
    retry::RetryPolicy,
};

/// An event with its queue state.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct QueuedEvent {
    /// The event.
    pub event: Event,
    /// When it is due, or when its lease ends; `None` once it is completed or dead.
    pub due_at: Option<Timestamp>,
    /// When its lease began, if it has one.
    pub leased_at: Option<Timestamp>,
    /// The attempts that the retry policy does not count.
    pub attempts_forgiven: u32,
    /// The size of its body and headers.
    pub bytes: usize,
}

impl QueuedEvent {
    /// Begins an attempt.
    pub fn lease(&mut self, now: Timestamp, length: Duration) -> Lease {
        let due_at = self.due_at.unwrap_or(now);
        self.event.attempts += 1;
        self.event.status = EventStatus::Processing;
        self.due_at = Some(now + length);
        self.leased_at = Some(now);
        Lease { event: self.event.id, attempt: self.event.attempts, due_at, since: now }
    }

    /// Whether this lease is the present one, and has not run out.
    pub fn is_held(&self, lease: &Lease, now: Timestamp) -> bool {
        self.event.status == EventStatus::Processing
            && (self.event.attempts, self.leased_at) == (lease.attempt, Some(lease.since))
            && self.due_at.is_some_and(|end| now < end)
    }

    /// Ends a lease that [is held](Self::is_held), and returns the attempt to record.
    pub fn end(&mut self, lease: &Lease, ending: &Ending, retry: &RetryPolicy, now: Timestamp) -> Option<Attempt> {
        let delay = || retry.delay_after(self.failures());
        let failed = |wait: Option<Duration>| match wait {
            Some(wait) => (AttemptResult::Failed, Some(now + wait)),
            None => (AttemptResult::Dead, None),
        };
        let (result, due_at) = match ending {
            Ending::Completed => (AttemptResult::Completed, None),
            Ending::Failed(_, wait) => failed(delay().map(|delay| wait.unwrap_or(delay))),
            Ending::Postponed(_, wait) => failed(delay().map(|delay| delay.max(*wait))),
            Ending::GaveUp(_) => failed(None),
            Ending::Deferred(_, wait) => {
                self.attempts_forgiven += 1;
                (AttemptResult::Deferred, Some(now + *wait))
            }
            Ending::Unstarted => {
                self.event.attempts -= 1;
                self.release(Some(lease.due_at));
                return None;
            }
        };
        Some(self.conclude(result, ending.fault().cloned(), now, due_at))
    }

    /// Ends a lease that has run out, as a failed attempt.
    ///
    /// A first failure of this kind is most often a restart, so the event is due at once. Later ones wait their
    /// delay, whose jitter parts the event that crashes its worker from those that went down with it.
    pub fn expire(&mut self, retry: &RetryPolicy, now: Timestamp) -> Attempt {
        let ended = self.due_at.unwrap_or(now);
        let failures = self.failures();
        let due_at = retry.delay_after(failures).map(|delay| if failures <= 1 { ended } else { ended + delay });
        let fault = Fault::new("lease_expired", "the lease ran out before the consumer answered");
        self.conclude(AttemptResult::Expired, Some(fault), ended, due_at)
    }

    /// Makes a pending event dead, because it has no content to hand out.
    pub fn withdraw(&mut self) {
        self.event.last_error = Some("the body is gone".into());
        self.release(None);
    }

    /// Whether this pending event may be what crashed a consumer, and must be handed out apart from all others.
    /// `latest` is how its latest attempt ended.
    ///
    /// One lost lease is not suspicious, unless the next attempt is the last: a neighbour must not cost it that one.
    pub fn must_run_alone(&self, latest: AttemptResult, retry: &RetryPolicy) -> bool {
        let failures = self.failures();
        latest == AttemptResult::Expired && (failures > 1 || failures == 1 && retry.delay_after(2).is_none())
    }

    /// The attempts that count against its retries.
    pub fn failures(&self) -> u32 {
        self.event.attempts.saturating_sub(self.attempts_forgiven)
    }

    fn conclude(
        &mut self,
        result: AttemptResult,
        fault: Option<Fault>,
        finished_at: Timestamp,
        due_at: Option<Timestamp>,
    ) -> Attempt {
        let started_at = self.leased_at.unwrap_or(finished_at);
        self.release(due_at);
        match &fault {
            Some(fault) => self.event.last_error = Some(fault.message().into()),
            None => {
                self.event.status = EventStatus::Completed;
                self.event.processed_at = Some(finished_at);
            }
        }
        Attempt { event: self.event.id, number: self.event.attempts, started_at, finished_at, result, fault }
    }

    fn release(&mut self, due_at: Option<Timestamp>) {
        self.event.status = if due_at.is_some() { EventStatus::Pending } else { EventStatus::Dead };
        // Jitter has nanoseconds, which MySQL would round and SQLite would keep.
        self.due_at = due_at.map(|at| at.trunc_subsecs(6));
        self.leased_at = None;
    }
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::id::Id;

    const LEASE: Duration = Duration::from_secs(30);

    fn pending(now: Timestamp) -> QueuedEvent {
        let event = Event {
            id: Id::new(now),
            source: "ats".into(),
            event_id: "evt_1".into(),
            event_type: None,
            subject: None,
            status: EventStatus::Pending,
            attempts: 0,
            received_at: now,
            occurred_at: None,
            processed_at: None,
            erased_at: None,
            last_error: None,
            trace_id: None,
            unsigned: Vec::new(),
        };
        QueuedEvent { event, due_at: Some(now), leased_at: None, attempts_forgiven: 0, bytes: 0 }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

        #[test]
        fn an_event_dies_at_exactly_its_last_counted_failure_and_no_old_lease_holds(
            delays in 0..5_usize,
            steps in prop::collection::vec(0..4_u8, 1..30),
        ) {
            let retry = RetryPolicy::new(vec![LEASE; delays]);
            let fault = Fault::new("failed", "it failed");
            let mut queued = pending(DateTime::from_timestamp(1_800_000_000, 0).unwrap());
            let mut failures = 0;
            let mut recorded = Vec::new();
            for step in steps {
                let Some(now) = queued.due_at else { break };
                let lease = queued.lease(now, LEASE);
                prop_assert!(queued.is_held(&lease, now) && !queued.is_held(&lease, now + LEASE));
                prop_assert!(recorded.iter().all(|old| !queued.is_held(old, now)));
                let attempt = match step {
                    0 => Some(queued.expire(&retry, now + LEASE)),
                    1 => queued.end(&lease, &Ending::Failed(fault.clone(), Some(Duration::ZERO)), &retry, now),
                    2 => queued.end(&lease, &Ending::Deferred(fault.clone(), LEASE), &retry, now),
                    _ => queued.end(&lease, &Ending::Unstarted, &retry, now),
                };
                failures += usize::from(step < 2);
                recorded.extend(attempt.map(|_| lease));
                prop_assert_eq!(queued.event.attempts as usize, recorded.len());
                prop_assert_eq!(queued.event.status == EventStatus::Dead, failures > delays);
            }
        }
    }
}
