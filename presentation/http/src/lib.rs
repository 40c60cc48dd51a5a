//! The HTTP face of hookproof. Only this crate knows status codes.

pub mod admin;
#[cfg(feature = "console")]
pub mod console;
pub mod intake;
