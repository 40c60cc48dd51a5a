//! The keys that signatures are checked against.

use secrecy::SecretString;

use crate::clock::Timestamp;

/// A shared secret or a sender's public key, as text. The scheme decides how it is decoded.
#[derive(Debug, Clone)]
pub struct WebhookSecret {
    id: String,
    text: SecretString,
    not_after: Option<Timestamp>,
}

impl WebhookSecret {
    /// A secret that receipts call `id`.
    pub fn new(id: impl Into<String>, text: impl Into<SecretString>) -> Self {
        Self { id: id.into(), text: text.into(), not_after: None }
    }

    /// The same secret, live only up to this time.
    pub fn until(self, not_after: Option<Timestamp>) -> Self {
        Self { not_after, ..self }
    }

    /// The name that receipts give as `key_id`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The secret as it was configured.
    pub fn text(&self) -> &SecretString {
        &self.text
    }

    /// Whether it verifies requests that arrive at this time.
    pub fn is_live(&self, at: Timestamp) -> bool {
        self.not_after.is_none_or(|end| at <= end)
    }
}
