//! The use cases of hookproof. They own the transactions.

pub mod arrivals;
mod batches;
pub mod cleanup;
pub mod delivery;
mod kept;
pub mod operations;
pub mod readiness;
pub mod receive;
pub mod telemetry;
mod throttle;
mod transact;
