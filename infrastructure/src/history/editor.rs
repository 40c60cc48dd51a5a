//! Replaying and erasing events. Like consumers and cleanup, it locks an event's row before anything that belongs to it.

use async_trait::async_trait;
use hookproof_domain::{
    clock::Timestamp,
    event::EventStatus,
    history::{EventEditor, EventState},
    id::Id,
    store::StoreError,
};

use super::events;
use crate::database::{
    Transaction,
    sql::{ATTEMPTS, BODIES, EVENTS, Sql, time},
};

/// Changes stored events.
pub struct SqlEventEditor;

#[async_trait]
impl EventEditor<Transaction> for SqlEventEditor {
    async fn lock(&self, transaction: &Transaction, ids: &[Id]) -> Result<Vec<EventState>, StoreError> {
        events::states(transaction, ids, Sql::for_update).await
    }

    async fn requeue(&self, transaction: &Transaction, ids: &[Id], now: Timestamp) -> Result<(), StoreError> {
        let changes = "status = ?, due_at = ?, lease = NULL, processed_at = NULL, attempts_forgiven = attempts";
        for list in EVENTS.lists(ids) {
            let values = vec![<&str>::from(EventStatus::Pending).into(), time(now)];
            EVENTS.update(transaction, changes, values).among("id", list).execute(transaction).await?;
        }
        Ok(())
    }

    async fn erase(&self, transaction: &Transaction, ids: &[Id], now: Timestamp) -> Result<(), StoreError> {
        let changes = "status = ?, erased_at = ?, due_at = NULL, lease = NULL, subject = NULL, last_error = NULL";
        for list in EVENTS.lists(ids) {
            let values = vec![<&str>::from(EventStatus::Completed).into(), time(now)];
            EVENTS.update(transaction, changes, values).among("id", list.clone()).execute(transaction).await?;
            let attempts = ATTEMPTS.update(transaction, "error = NULL", Vec::new());
            attempts.among("id", list.clone()).execute(transaction).await?;
            BODIES.delete(transaction).among("id", list).execute(transaction).await?;
        }
        Ok(())
    }
}
