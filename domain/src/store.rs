//! Transactions and failures, as every repository shares them.

use async_trait::async_trait;

/// Opens and ends a store's transactions. Only use cases hold this port; repositories join what they are lent.
///
/// A transaction that is dropped rolls back. Every call on one may be cancelled safely.
#[async_trait]
pub trait Transactions<Tx>: Send + Sync {
    /// A new transaction. It takes a connection at its first statement, not before.
    fn begin(&self, lane: Lane) -> Tx;

    /// A new transaction that takes every key it claims to be free, which saves asking the store.
    ///
    /// If one was not, it fails with [`Failure::Taken`], at the latest when it commits. Nothing that it has decided
    /// may be acted on until it is flushed or committed.
    fn begin_hopeful(&self, lane: Lane) -> Tx;

    /// Whether any statement has been given to the transaction.
    fn is_used(&self, transaction: &Tx) -> bool;

    /// Sends the writes that the transaction has held back to save round trips.
    async fn flush(&self, transaction: &Tx) -> Result<(), StoreError>;

    /// Makes the transaction durable. After any failure but [`Failure::InDoubt`] it has rolled back.
    async fn commit(&self, transaction: Tx) -> Result<(), StoreError>;

    /// Undoes the transaction, and returns once its locks are free or its connection is given up.
    async fn rollback(&self, transaction: Tx);
}

/// Whose work a statement is. Each lane has connections that the others cannot take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// A sender is waiting: a statement is given up after seconds.
    Intake,
    /// The same, but a host's handler runs in the transaction, so it may stay open for long.
    Inline,
    /// Consumers, cleanup and operators' changes: a statement is given up after a minute.
    Work,
    /// Operators' questions, which may scan a whole table.
    Report,
}

/// The store failed. The message holds no value from a statement and no password.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct StoreError {
    /// What the caller can do about it.
    pub failure: Failure,
    /// The database's own error code, if it gave one.
    pub code: Option<String>,
    /// What went wrong, in words.
    pub message: String,
}

/// The kinds of [`StoreError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// The transaction lost to another and was rolled back; running it again should work.
    Conflict,
    /// The store is down, hung, full or read-only: any statement would have failed.
    Unavailable,
    /// The store failed during a commit, which may have gone through.
    InDoubt,
    /// The store refused this statement; others may work.
    Refused,
    /// The store refused this statement because a row has its key already.
    Taken,
}

/// How often a transaction that keeps meeting [`Failure::Conflict`] is run before giving up.
pub const CONFLICT_ATTEMPTS: usize = 8;

impl StoreError {
    /// An error that has no database code.
    pub fn new(failure: Failure, message: impl Into<String>) -> Self {
        Self { failure, code: None, message: message.into() }
    }

    /// The store was waited for in vain.
    pub fn late() -> Self {
        Self::new(Failure::Unavailable, "the database did not answer in time")
    }
}
