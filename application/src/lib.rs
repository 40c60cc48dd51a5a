//! The use cases of hookproof. They own the transactions.

pub mod cleanup;
pub mod delivery;
pub mod operations;
