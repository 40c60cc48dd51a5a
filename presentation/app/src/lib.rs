//! x

pub mod scheduler;
pub mod services;
