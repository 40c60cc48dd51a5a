//! Why a receiver cannot be set up.

use hookproof_infrastructure::{database::SetupError, settings::SettingsError};

/// Why a receiver cannot be set up. The message names what to mend, and holds no secret.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or a secret is wrong.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// The database cannot be used.
    #[error(transparent)]
    Database(#[from] SetupError),
    /// A handler or a forward cannot take the events that it was given.
    #[error("{0}")]
    Consumer(String),
    /// A test request cannot be signed.
    #[error("{0}")]
    Sign(String),
}
