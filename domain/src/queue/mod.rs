//! The queue under every consumer: leases, attempts, and the rules that move an event between them.

mod attempt;
mod delivery;
mod destination;
mod lease;
mod ports;
mod state;

pub use self::{
    attempt::{Attempt, AttemptResult, Ending, Fault},
    delivery::Delivery,
    destination::{Destination, Forwarded, Unavailability},
    lease::{InvalidLease, Lease},
    ports::{Due, DueEvents, EventQueue},
    state::QueuedEvent,
};
