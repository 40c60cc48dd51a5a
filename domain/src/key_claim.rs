//! Keys that can be taken once, claimed for a whole group of requests at a time.

use std::collections::BTreeSet;

use async_trait::async_trait;

use crate::{clock::Timestamp, store::StoreError};

/// A table of keys, in which the insert is the decision.
#[async_trait]
pub trait KeyRepository<Tx, Key>: Send + Sync {
    /// Inserts the keys in their order and returns those that were free. Nothing is looked up first.
    ///
    /// A key that another open transaction holds is waited for, and a taken key leaves the transaction usable. Since
    /// all callers insert in one order, they do not deadlock.
    async fn claim(&self, transaction: &Tx, keys: BTreeSet<Key>, at: Timestamp) -> Result<BTreeSet<Key>, StoreError>;

    /// Deletes the keys, so that they are free again.
    async fn release(&self, transaction: &Tx, keys: BTreeSet<Key>) -> Result<(), StoreError>;
}
