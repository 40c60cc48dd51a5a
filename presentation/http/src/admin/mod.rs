//! The admin API.

pub mod operations;
