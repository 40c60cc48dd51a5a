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
use sea_orm::{ConnectionTrait, DbBackend, FromQueryResult, Statement, Value};

use crate::{
    database::{Database, Transaction, bulk, store_error},
    entity::{attempt, body, event, unreadable},
};

/// Finds events through the index on status, source and due time, and changes them by primary key.
///
/// On SQLite a transaction is the only writer, so it needs no row locks.
pub struct SqlEventQueue {
    database: Database,
}

const BY_DUE_TIME: &str = "webhook_events_status_source_due_at";
const IS_DUE: &str = "status = ? AND source = ? AND due_at <= ?";

impl SqlEventQueue {
    /// The queue in this database.
    pub fn new(database: Database) -> Self {
        Self { database }
    }

    /// The text on MySQL, and nothing on SQLite.
    fn on_mysql<'a>(&self, sql: &'a str) -> &'a str {
        if self.database.backend() == DbBackend::MySql { sql } else { "" }
    }

    /// The events' table, read by the index. A scan or a sort would lock every row that it passed.
    fn by_due_time(&self) -> String {
        match self.database.backend() {
            DbBackend::MySql => format!("webhook_events FORCE INDEX ({BY_DUE_TIME})"),
            _ => format!("webhook_events INDEXED BY {BY_DUE_TIME}"),
        }
    }

    async fn rows<Row: FromQueryResult>(
        &self,
        transaction: &Transaction,
        sql: String,
        values: Vec<Value>,
    ) -> Result<Vec<Row>, StoreError> {
        let statement = Statement::from_sql_and_values(self.database.backend(), sql, values);
        Row::find_by_statement(statement).all(transaction).await.map_err(store_error)
    }

    /// The rows of a table that have these ids, in order of id.
    async fn by_ids<Row: FromQueryResult>(
        &self,
        transaction: &Transaction,
        table: &str,
        ids: &[Id],
        lock: &str,
    ) -> Result<Vec<Row>, StoreError> {
        let (mut ids, mut rows) = (ids.to_vec(), Vec::new());
        ids.sort_unstable();
        ids.dedup();
        for list in bulk::in_lists(&ids) {
            let (hint, lock) = (self.on_mysql("FORCE INDEX (PRIMARY)"), self.on_mysql(lock));
            let sql = format!("SELECT * FROM {table} {hint} WHERE id IN ({}) {lock}", placeholders(list.len()));
            rows.extend(self.rows(transaction, sql, list.iter().map(key).collect()).await?);
        }
        Ok(rows)
    }
}

#[async_trait]
impl EventQueue<Transaction> for SqlEventQueue {
    async fn due(&self, source: &SourceName, now: Timestamp) -> Result<Due, StoreError> {
        let exists = format!("EXISTS (SELECT 1 FROM {} WHERE {IS_DUE})", self.by_due_time());
        let values = [EventStatus::Pending, EventStatus::Processing].map(|status| is_due(status, source, now)).concat();
        let statement =
            Statement::from_sql_and_values(self.database.backend(), format!("SELECT {exists}, {exists}"), values);
        let row = self.database.reader(Lane::Work).query_one_raw(statement).await.map_err(store_error)?;
        let Some(row) = row else { return Ok(Due::default()) };
        let flag = |index| row.try_get_by_index::<i64>(index).map(|flag| flag != 0).map_err(store_error);
        Ok(Due { events: flag(0)?, expiries: flag(1)? })
    }

    async fn lock_due(
        &self,
        transaction: &Transaction,
        Selection { source, status, now, limit, newest_first }: Selection<'_>,
    ) -> Result<Vec<QueuedEvent>, StoreError> {
        let (table, lock) = (self.by_due_time(), self.on_mysql("FOR UPDATE SKIP LOCKED"));
        let order = if newest_first { "DESC" } else { "ASC" };
        let sql = format!("SELECT * FROM {table} WHERE {IS_DUE} ORDER BY due_at {order}, id {order} LIMIT ? {lock}");
        let values = is_due(status, source, now).into_iter().chain([(limit as i64).into()]).collect();
        self.rows(transaction, sql, values).await?.into_iter().map(queued).collect()
    }

    async fn lock(&self, transaction: &Transaction, ids: &[Id]) -> Result<Vec<QueuedEvent>, StoreError> {
        self.by_ids(transaction, "webhook_events", ids, "FOR UPDATE").await?.into_iter().map(queued).collect()
    }

    async fn contents(&self, transaction: &Transaction, ids: &[Id]) -> Result<HashMap<Id, Content>, StoreError> {
        let content = |row: body::Model| Ok((Id::from_slice(&row.id).map_err(unreadable("id"))?, row.into()));
        self.by_ids(transaction, "webhook_event_bodies", ids, "").await?.into_iter().map(content).collect()
    }

    async fn save(
        &self,
        transaction: &Transaction,
        events: &[QueuedEvent],
        attempts: &[Attempt],
    ) -> Result<(), StoreError> {
        for statement in update::statements(self.database.backend(), events) {
            transaction.execute_raw(statement).await.map_err(store_error)?;
        }
        bulk::insert(transaction, attempts.iter().map(attempt_row).collect(), "").await.map(drop)
    }
}

fn is_due(status: EventStatus, source: &SourceName, now: Timestamp) -> Vec<Value> {
    vec![<&str>::from(status).into(), source.as_str().into(), now.naive_utc().into()]
}

fn key(id: &Id) -> Value {
    id.as_bytes()[..].into()
}

fn placeholders(count: usize) -> String {
    vec!["?"; count].join(",")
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
        (Column::Id, key(&attempt.event)),
        (Column::Attempt, attempt.number.cast_signed().into()),
        (Column::StartedAt, attempt.started_at.naive_utc().into()),
        (Column::FinishedAt, attempt.finished_at.naive_utc().into()),
        (Column::Result, <&str>::from(attempt.result).into()),
        (Column::Code, attempt.fault.as_ref().map(|fault| fault.code()).into()),
        (Column::Error, attempt.fault.as_ref().map(|fault| fault.message()).into()),
    ]
}
