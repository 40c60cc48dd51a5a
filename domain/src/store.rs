//! Transactions and failures, as every repository shares them.

use async_trait::async_trait;

/// Opens and ends a store's transactions. Only use cases hold this port; repositories join what they are lent.
///
/// A transaction that is dropped rolls back. Every call on one may be cancelled safely.
#[async_trait]
pub trait Transactions<Tx>: Send + Sync {
    /// A new transaction. It takes a connection at its first statement, not before.
    fn begin(&self, lane: Lane) -> Tx;

    /// Makes the transaction durable. After [`Failure::Unavailable`] it is unknown whether it committed.
    async fn commit(&self, transaction: Tx) -> Result<(), StoreError>;

    /// Undoes the transaction, and returns once its locks are free or its connection is given up.
    async fn rollback(&self, transaction: Tx);
}

/// Whose work a statement is. Intake has connections that the other lanes cannot take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// A sender is waiting: a statement is given up after seconds.
    Intake,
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
pub enum Failure {
    /// The transaction lost to another and was rolled back; running it again should work.
    Conflict,
    /// The store is down, hung, full or read-only: any statement would have failed.
    Unavailable,
    /// The store refused this statement; others may work.
    Refused,
}

/// How often a transaction that keeps meeting [`Failure::Conflict`] is run before giving up.
pub const CONFLICT_ATTEMPTS: usize = 8;

impl StoreError {
    /// An error that has no database code.
    pub fn new(failure: Failure, message: impl Into<String>) -> Self {
        Self { failure, code: None, message: message.into() }
    }
}
