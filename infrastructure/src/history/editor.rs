//! The part of operators' changes that is not a delivery's. Like cleanup, it locks an event before its deliveries.

use std::collections::BTreeSet;

use async_trait::async_trait;
use hookproof_domain::{
    clock::Timestamp,
    history::{EventEditor, EventState},
    id::Id,
    queue::DeliveryState,
    store::StoreError,
};

use super::states;
use crate::{
    database::{
        Transaction, bulk,
        sql::{ATTEMPTS, BODIES, EVENTS, Sql, time},
    },
    entity::{delivery, event::ROUTED},
    migration::first_queue,
};

/// Changes stored events.
pub struct SqlEventEditor;

#[async_trait]
impl EventEditor<Transaction> for SqlEventEditor {
    async fn lock(&self, transaction: &Transaction, ids: &[Id]) -> Result<Vec<EventState>, StoreError> {
        first_queue::move_ids(transaction, ids).await?;
        states::read(transaction, ids, |locked| locked, Sql::for_update).await
    }

    async fn with_body(&self, transaction: &Transaction, ids: &[Id]) -> Result<BTreeSet<Id>, StoreError> {
        states::with_body(transaction, ids).await
    }

    async fn add_deliveries(&self, transaction: &Transaction, deliveries: &[DeliveryState]) -> Result<(), StoreError> {
        for list in EVENTS.lists(&deliveries.iter().map(|state| state.event).collect::<Vec<_>>()) {
            EVENTS.update(transaction, "status = ?", vec![ROUTED.into()]).among("id", list).write(transaction).await?;
        }
        bulk::insert(transaction, deliveries.iter().map(delivery::row).collect(), "").await
    }

    async fn erase(&self, transaction: &Transaction, ids: &[Id], now: Timestamp) -> Result<(), StoreError> {
        let events = EVENTS.update(transaction, "erased_at = ?, subject = NULL", vec![time(now)]);
        let attempts = ATTEMPTS.update(transaction, "error = NULL", Vec::new());
        for list in EVENTS.lists(ids) {
            for statement in [events.clone(), attempts.clone(), BODIES.delete(transaction)] {
                statement.among("id", list.clone()).write(transaction).await?;
            }
        }
        Ok(())
    }
}
