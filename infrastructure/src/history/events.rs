//! Reading events, their attempts and their bodies.

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;
use hookproof_domain::{
    history::{AttemptRecord, Backlog, EventBody, EventFilter, EventHistory, EventState, Needle, Paging},
    id::Id,
    identity::Identity,
    queue::QueueName,
    store::{Lane, StoreError},
};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use super::{backlog, event_search, states};
use crate::{
    database::{
        Connection, Database, bulk,
        sql::{BODIES, KeyRow, Sql, binary_id},
        store_error,
    },
    entity::{attempt, body, headers, identity},
};

/// The stored events.
pub struct SqlEventHistory(Connection);

impl SqlEventHistory {
    /// Reads from this database.
    pub fn new(database: &Database) -> Self {
        Self(database.reader(Lane::Report))
    }
}

#[async_trait]
impl EventHistory for SqlEventHistory {
    async fn list(&self, filter: &EventFilter, paging: Paging) -> Result<Vec<EventState>, StoreError> {
        event_search::list(&self.0, filter, paging).await
    }

    async fn find(&self, ids: &[Id], filter: &EventFilter) -> Result<Vec<EventState>, StoreError> {
        event_search::find(&self.0, ids, filter).await
    }

    async fn with_body(&self, ids: &[Id]) -> Result<BTreeSet<Id>, StoreError> {
        states::with_body(&self.0, ids).await
    }

    async fn attempts(&self, id: Id) -> Result<Vec<AttemptRecord>, StoreError> {
        let rows = attempt::Entity::find().filter(attempt::Column::Id.eq(&id.as_bytes()[..]));
        let rows = rows.order_by_asc(attempt::Column::Consumer).order_by_asc(attempt::Column::Attempt);
        let rows = rows.all(&self.0).await.map_err(store_error)?;
        let read = |row: attempt::Model| AttemptRecord {
            consumer: row.consumer,
            attempt: row.attempt.unsigned_abs(),
            started_at: row.started_at.and_utc(),
            finished_at: row.finished_at.and_utc(),
            result: row.result,
            code: row.code,
            error: row.error,
        };
        Ok(rows.into_iter().map(read).collect())
    }

    async fn body(&self, id: Id) -> Result<Option<EventBody>, StoreError> {
        let row = body::Entity::find_by_id(id.as_bytes().to_vec()).one(&self.0).await.map_err(store_error)?;
        Ok(row.map(|row| EventBody { headers: headers::decode(&row.headers), bytes: row.body.into() }))
    }

    async fn containing(&self, ids: &[Id], needle: &Needle) -> Result<BTreeSet<Id>, StoreError> {
        let any = needle.spellings().map(|_| "INSTR(body, ?) > 0").collect::<Vec<_>>().join(" OR ");
        let holds = |query: Sql| query.bind(&format!("AND ({any})"), needle.spellings());
        BODIES.rows::<KeyRow>(&self.0, "id", ids, holds).await?.into_iter().map(|row| binary_id(row.id)).collect()
    }

    async fn taken(&self, identities: &[Identity]) -> Result<BTreeSet<Identity>, StoreError> {
        let mut taken = BTreeSet::new();
        for list in bulk::in_lists(identities).collect::<Vec<_>>() {
            let listed = identity::Column::Identity.is_in(list.iter().map(|identity| &identity.as_bytes()[..]));
            let rows = identity::Entity::find().filter(listed).all(&self.0).await.map_err(store_error)?;
            taken.extend(rows.into_iter().filter_map(|row| row.identity.try_into().ok()).map(Identity::from_bytes));
        }
        Ok(taken)
    }

    async fn backlog(&self) -> Result<BTreeMap<QueueName, Backlog>, StoreError> {
        backlog::read(&self.0).await
    }
}
