//! Nonces: values that a source may use once.

use crate::{key_claim::KeyRepository, source::SourceName};

/// A nonce within its source. Nonces are bytes: letter case and trailing spaces count.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Nonce {
    source: SourceName,
    bytes: Box<[u8]>,
}

/// Records which nonces are used up.
pub trait WebhookNonceRepository<Tx>: KeyRepository<Tx, Nonce> {}

impl Nonce {
    /// The longest nonce.
    pub const MAX_BYTES: usize = 255;

    /// The nonce, if it has 1 to 255 bytes.
    pub fn new(source: SourceName, bytes: &[u8]) -> Option<Self> {
        (1..=Self::MAX_BYTES).contains(&bytes.len()).then(|| Self { source, bytes: bytes.into() })
    }

    /// The source that sent it.
    pub fn source(&self) -> &SourceName {
        &self.source
    }

    /// The bytes as sent.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
}
