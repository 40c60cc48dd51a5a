//! The queue under every consumer: leases, attempts, and the rules that move an event between them.

mod attempt;
mod delivery;
mod lease;
mod ports;
mod state;

pub use self::{
    attempt::{Attempt, AttemptResult, Ending, Fault},
    delivery::Delivery,
    lease::{InvalidLease, Lease},
    ports::{Destination, Due, EventQueue, Forwarded, Selection},
    state::QueuedEvent,
};
