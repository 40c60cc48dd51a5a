//! Handing events on: one queue, under handlers, forwarding and pull.

mod breaker;
mod claim;
mod consumer;
mod forward;
mod handler;
mod held;
mod log;
mod pull;
mod queue;
mod suspects;
mod window;
mod worker;

pub use self::{
    claim::{Claim, Claimed},
    consumer::{Consumer, Flow},
    forward::Forwarder,
    handler::{Handler, HandlerRunner, Handlers, guarded},
    pull::{Pull, PullError, PullEventsUseCase},
    queue::{Queue, QueueParts},
    worker::Worker,
};
