//! The ordering rule, as a consumer can observe it.

use std::collections::BTreeSet;

use hookproof::Id;
use serde_json::Value;

/// What is known of each event that was acknowledged.
#[derive(Default)]
pub struct Model {
    pub events: Vec<Known>,
}

#[derive(Debug, Clone)]
pub struct Known {
    pub id: Id,
    pub subject: u32,
    /// From sending it to its acknowledgement.
    pub accepted: Span,
    /// The same, or the replay that made it unfinished again.
    pub opened: Span,
    pub state: State,
}

/// Two readings of a counter that all tasks share.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub from: usize,
    pub to: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub enum State {
    /// Not handed out since it was opened.
    Waiting,
    /// Handed out as this.
    Held(Value),
    /// Failed, or its lease ran out.
    Retrying,
    Dead,
    /// Completed or discarded, or the consumer never had it.
    Finished,
}

impl Model {
    /// Checks that the event may go out now.
    pub fn hand_out(&mut self, claimed: Value) {
        let index = self.events.iter().position(|known| claimed["id"] == known.id.to_string()).unwrap();
        let event = &self.events[index];
        assert!(matches!(event.state, State::Waiting | State::Retrying), "not due: {event:?}");
        let is_rival = |other: &&Known| other.subject == event.subject && other.id != event.id;
        for other in self.events.iter().filter(is_rival).filter(|other| other.state != State::Finished) {
            assert_eq!(other.state, State::Waiting, "{event:?} went out beside {other:?}");
            let is_earlier = other.accepted.to < event.accepted.from && other.opened.to < event.opened.from;
            assert!(!is_earlier, "{event:?} overtook {other:?}");
        }
        self.events[index].state = State::Held(claimed);
    }

    /// The subjects of which an event must go out once every wait is over.
    pub fn owed(&self) -> BTreeSet<u32> {
        let open = self.subjects(|state| *state != State::Finished);
        &open - &self.subjects(|state| matches!(state, State::Dead | State::Held(_)))
    }

    /// Lets every lease run out, and returns the events as they were handed out.
    pub fn expire(&mut self) -> Vec<Value> {
        let mut expired = Vec::new();
        for event in &mut self.events {
            if let State::Held(claimed) = &event.state {
                expired.push(claimed.clone());
                event.state = State::Retrying;
            }
        }
        expired
    }

    fn subjects(&self, has: impl Fn(&State) -> bool) -> BTreeSet<u32> {
        self.events.iter().filter(|event| has(&event.state)).map(|event| event.subject).collect()
    }
}
