//! What fills the ports of hookproof: storage, settings, forwarding and metrics.

pub mod forward;
pub mod gateway;
pub mod history;
pub mod metrics;
pub mod queue;
pub mod retention;
pub mod settings;
