//! What intake's repositories ask of a transaction: hookproof's own, or a host's.

use async_trait::async_trait;
use hookproof_domain::store::StoreError;
use sea_orm::{ConnectionTrait, DatabaseTransaction, QueryResult, Statement};

use super::error::store_error;

/// A transaction that may save round trips. Its statements take effect in the order in which they were given.
#[async_trait]
pub trait Writer: ConnectionTrait + Send + Sync {
    /// Whether it takes every key that it claims to be free.
    fn is_hopeful(&self) -> bool;

    /// Whether each text of a write is prepared and cached, so that there had better be few.
    fn prepares_writes(&self) -> bool;

    /// Runs a statement now, or holds it back for the next round trip. If it fails then, so does the transaction.
    async fn write(&self, statement: Statement) -> Result<(), StoreError>;

    /// Runs a query, in one round trip with the writes that were held back.
    async fn read(&self, query: Statement) -> Result<Vec<QueryResult>, StoreError>;
}

/// A host's connection may log its statements, so senders' text stays in bound values.
#[async_trait]
impl Writer for DatabaseTransaction {
    fn is_hopeful(&self) -> bool {
        false
    }

    fn prepares_writes(&self) -> bool {
        true
    }

    async fn write(&self, statement: Statement) -> Result<(), StoreError> {
        self.execute_raw(statement).await.map(drop).map_err(store_error)
    }

    async fn read(&self, query: Statement) -> Result<Vec<QueryResult>, StoreError> {
        self.query_all_raw(query).await.map_err(store_error)
    }
}
