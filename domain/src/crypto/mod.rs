//! Keys and signatures, and how they are written as text.

mod encoding;
mod key;
mod signature;

pub use encoding::Encoding;
pub use key::{Algorithm, KeyFormat, SecretError};
pub(crate) use key::{Key, Method};
pub use signature::WebhookSignature;
