//! The stored queue.

mod attempts;
mod update;

use std::collections::HashMap;

use async_trait::async_trait;
use chrono::DateTime;
use hookproof_domain::{
    clock::Timestamp,
    content::Content,
    event::EventStatus,
    id::Id,
    queue::{Attempt, AttemptResult, Due, DueEvents, EventQueue, QueuedEvent},
    source::SourceName,
    store::{Lane, StoreError},
};
use sea_orm::ConnectionTrait;

use crate::{
    database::{
        Database, Transaction,
        sql::{BODIES, EVENTS, Index, KeyRow, Sql, binary_id, time},
    },
    entity::{body, event, unreadable},
};

/// Finds events through the index on status, source and due time, and changes them by primary key.
///
/// On SQLite a transaction is the only writer, so it needs no row locks.
pub struct SqlEventQueue {
    database: Database,
}

/// How many of the latest due events are searched for untried ones, so that the search never grows with the backlog.
const UNTRIED_AMONG: usize = 1024;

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
        DueEvents { source, status, now, limit, untried }: DueEvents<'_>,
    ) -> Result<Vec<QueuedEvent>, StoreError> {
        let rows = if untried {
            let ids = newest_untried(transaction, due(transaction, "id, attempts, due_at", status, source, now), limit)
                .await?;
            // Another instance may have taken one since it was read.
            let unchanged = |query: Sql| query.and("status =", Some(<&str>::from(status))).and("attempts =", Some(0));
            EVENTS.rows(transaction, "*", &ids, |query| unchanged(query).for_update_skip_locked()).await?
        } else {
            let longest_due = due(transaction, "*", status, source, now).first("due_at, id", limit);
            longest_due.for_update_skip_locked().rows(transaction).await?
        };
        rows.into_iter().map(queued).collect()
    }

    async fn lock(&self, transaction: &Transaction, ids: &[Id]) -> Result<Vec<QueuedEvent>, StoreError> {
        EVENTS.rows(transaction, "*", ids, Sql::for_update).await?.into_iter().map(queued).collect()
    }

    async fn contents(&self, transaction: &Transaction, ids: &[Id]) -> Result<HashMap<Id, Content>, StoreError> {
        let rows: Vec<body::Model> = BODIES.rows(transaction, "*", ids, |query| query).await?;
        rows.into_iter().map(|row| Ok((binary_id(&row.id)?, row.into()))).collect()
    }

    async fn latest_results(
        &self,
        transaction: &Transaction,
        ids: &[Id],
    ) -> Result<HashMap<Id, AttemptResult>, StoreError> {
        attempts::latest_results(transaction, ids).await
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
        attempts::record(transaction, attempts).await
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

/// Reads without locks, since it passes over events that it does not want.
async fn newest_untried(transaction: &Transaction, due: Sql, limit: usize) -> Result<Vec<Id>, StoreError> {
    const NEWEST: &str = "due_at DESC, id DESC";
    let untried = due.first(NEWEST, UNTRIED_AMONG).nested("id").push("AS latest WHERE attempts = 0");
    let rows: Vec<KeyRow> = untried.first(NEWEST, limit).rows(transaction).await?;
    rows.iter().map(|row| binary_id(&row.id)).collect()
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
