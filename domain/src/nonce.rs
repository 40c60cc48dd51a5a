//! Nonces, which a source may use once, and the store in which they are used up.

use std::collections::BTreeSet;

use async_trait::async_trait;

use crate::{clock::Timestamp, identity::Identity, source::SourceName, store::StoreError};

/// A nonce within its source. Nonces are bytes: letter case and trailing spaces count.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Nonce {
    source: SourceName,
    bytes: Box<[u8]>,
}

/// The keys that step 4 uses up. An identity is the nonce of an event: it too is good once.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Keys {
    /// The requests' nonces.
    pub nonces: BTreeSet<Nonce>,
    /// The events' identities.
    pub identities: BTreeSet<Identity>,
}

/// The keys that are used up. The insert is the decision: nothing is looked up first.
#[async_trait]
pub trait WebhookNonceRepository<Tx>: Send + Sync {
    /// Inserts the keys and returns those that were free. A taken key leaves the transaction usable.
    ///
    /// A key that another open transaction holds is waited for. All callers insert in one order, so they do not
    /// deadlock. A [hopeful](crate::store::Transactions::begin_hopeful) transaction is told that all were free, and
    /// cannot commit unless they were.
    async fn claim(&self, transaction: &Tx, keys: Keys, at: Timestamp) -> Result<Keys, StoreError>;

    /// Deletes keys that this transaction has claimed, so that they are free again.
    async fn release(&self, transaction: &Tx, keys: Keys) -> Result<(), StoreError>;
}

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
