//! Handing events on: one queue, under handlers, forwarding and pull.

mod breaker;
mod forward;
mod handler;
mod log;
mod pull;
mod queue;
mod window;
mod worker;

pub use self::{
    forward::Forwarder,
    handler::{Handler, HandlerRunner, Handlers, guarded},
    pull::{Pull, PullError, PullEventsUseCase},
    queue::{Claim, Claimed, Queue, QueueParts},
    worker::{Consumer, Flow, Worker},
};
