//! The stored queue.

mod update;

use std::collections::HashMap;

use async_trait::async_trait;
use chrono::DateTime;
use hookproof_domain::{
    clock::Timestamp,
    content::Content,
    event::EventStatus,
    id::Id,
    queue::{Attempt, Due, EventQueue, QueuedEvent, Selection},
    source::SourceName,
    store::{Lane, StoreError},
};
use sea_orm::{ConnectionTrait, Value};

use crate::{
    database::{
        Database, Transaction, bulk,
        sql::{ATTEMPTS, BODIES, EVENTS, Index, Sql, binary_id, time},
    },
    entity::{attempt, body, event, unreadable},
};

/// Finds events through the index on status, source and due time, and changes them by primary key.
///
/// On SQLite a transaction is the only writer, so it needs no row locks.
pub struct SqlEventQueue {
    database: Database,
}

impl SqlEventQueue {
    /// The queue in this database.
    pub fn new(database: Database) -> Self {
        Self { database }
    }
}

#[async_trait]
impl EventQueue<Transaction> for SqlEventQueue {
    async fn due(&self, source: &SourceName, now: Timestamp) -> Result<Due, StoreError> {
        let reader = self.database.reader(Lane::Work);
        let queries = [EventStatus::Pending, EventStatus::Processing].map(|of| due(&reader, "1", of, source, now));
        let flags: Vec<(i64, i64)> = Sql::exist(&reader, queries).tuples(&reader).await?;
        let (events, expiries) = flags.first().copied().unwrap_or_default();
        Ok(Due { events: events != 0, expiries: expiries != 0 })
    }

    async fn lock_due(
        &self,
        transaction: &Transaction,
        Selection { source, status, now, limit, newest_first }: Selection<'_>,
    ) -> Result<Vec<QueuedEvent>, StoreError> {
        let order = if newest_first { "due_at DESC, id DESC" } else { "due_at, id" };
        let query = due(transaction, "*", status, source, now).first(order, limit).for_update_skip_locked();
        query.rows(transaction).await?.into_iter().map(queued).collect()
    }

    async fn lock(&self, transaction: &Transaction, ids: &[Id]) -> Result<Vec<QueuedEvent>, StoreError> {
        EVENTS.rows(transaction, "*", ids, Sql::for_update).await?.into_iter().map(queued).collect()
    }

    async fn contents(&self, transaction: &Transaction, ids: &[Id]) -> Result<HashMap<Id, Content>, StoreError> {
        let rows: Vec<body::Model> = BODIES.rows(transaction, "*", ids, |query| query).await?;
        rows.into_iter().map(|row| Ok((binary_id(&row.id)?, row.into()))).collect()
    }

    async fn save(
        &self,
        transaction: &Transaction,
        events: &[QueuedEvent],
        attempts: &[Attempt],
    ) -> Result<(), StoreError> {
        for statement in update::statements(transaction, events) {
            statement.execute(transaction).await?;
        }
        bulk::insert(transaction, attempts.iter().map(attempt_row).collect(), "").await
    }
}

/// Selects a source's due events through their index. A scan or a sort would lock every row that it passed.
fn due(on: &impl ConnectionTrait, columns: &str, status: EventStatus, source: &SourceName, now: Timestamp) -> Sql {
    EVENTS
        .select(on, columns, Index::On("status_source_due_at"))
        .and("status =", Some(<&str>::from(status)))
        .and("source =", Some(source.as_str()))
        .and("due_at <=", Some(time(now)))
}

fn queued(row: event::Model) -> Result<QueuedEvent, StoreError> {
    Ok(QueuedEvent {
        due_at: row.due_at.map(|at| at.and_utc()),
        leased_at: row.lease.and_then(DateTime::from_timestamp_micros),
        attempts_forgiven: row.attempts_forgiven.unsigned_abs(),
        bytes: row.bytes.try_into().map_err(unreadable("bytes"))?,
        event: row.try_into()?,
    })
}

fn attempt_row(attempt: &Attempt) -> [(attempt::Column, Value); 7] {
    use attempt::Column;
    [
        (Column::Id, (ATTEMPTS.value)(attempt.event)),
        (Column::Attempt, attempt.number.cast_signed().into()),
        (Column::StartedAt, attempt.started_at.naive_utc().into()),
        (Column::FinishedAt, attempt.finished_at.naive_utc().into()),
        (Column::Result, <&str>::from(attempt.result).into()),
        (Column::Code, attempt.fault.as_ref().map(|fault| fault.code()).into()),
        (Column::Error, attempt.fault.as_ref().map(|fault| fault.message()).into()),
    ]
}
