//! A webhook receiver that verifies each request, logs a receipt for it, stores its event once and hands it on.

mod embed;
#[doc(hidden)]
pub mod operations;
#[doc(hidden)]
pub mod scheduler;
#[doc(hidden)]
pub mod services;

pub use hookproof_infrastructure::settings::{Settings, SettingsError};

pub use self::embed::{Builder, Error, Hookproof, Running};
