//! Events and their queue state. The row is narrow, since each change logs all of it.

use hookproof_domain::{event::Event, id::Id, store::StoreError};
use sea_orm::entity::prelude::*;

use super::unreadable;

#[derive(Debug, Clone, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "webhook_events")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Vec<u8>,
    pub source: String,
    pub event_id: String,
    pub event_type: Option<String>,
    pub subject: Option<String>,
    pub trace_id: Option<String>,
    /// The unsigned parts, joined by commas.
    pub unsigned_parts: Option<String>,
    /// The identity that cleanup deletes with this row; NULL if it stays for good.
    pub identity: Option<Vec<u8>>,
    /// The size of the body and headers, so that a claim can bound its bytes before it reads any.
    pub bytes: i64,
    pub received_at: DateTime,
    pub occurred_at: Option<DateTime>,
    pub status: String,
    /// When a pending event is due or a lease ends; NULL once the event is completed or dead.
    pub due_at: Option<DateTime>,
    /// When the current lease began, in Unix microseconds. With `attempts` it fences off late workers.
    pub lease: Option<i64>,
    pub attempts: i32,
    /// The attempts before the latest replay, which the retry policy no longer counts.
    pub attempts_forgiven: i32,
    pub processed_at: Option<DateTime>,
    pub erased_at: Option<DateTime>,
    pub last_error: Option<String>,
}

#[derive(Debug, Clone, Copy, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}

impl TryFrom<Model> for Event {
    type Error = StoreError;

    fn try_from(row: Model) -> Result<Self, StoreError> {
        let unsigned = row.unsigned_parts.iter().flat_map(|parts| parts.split(',')).map(str::parse);
        Ok(Self {
            id: Id::from_slice(&row.id).map_err(unreadable("id"))?,
            unsigned: unsigned.collect::<Result<_, _>>().map_err(unreadable("unsigned_parts"))?,
            source: row.source,
            event_id: row.event_id,
            event_type: row.event_type,
            subject: row.subject,
            status: row.status.parse().map_err(unreadable("status"))?,
            attempts: row.attempts.unsigned_abs(),
            received_at: row.received_at.and_utc(),
            occurred_at: row.occurred_at.map(|at| at.and_utc()),
            processed_at: row.processed_at.map(|at| at.and_utc()),
            erased_at: row.erased_at.map(|at| at.and_utc()),
            last_error: row.last_error,
            trace_id: row.trace_id,
        })
    }
}
