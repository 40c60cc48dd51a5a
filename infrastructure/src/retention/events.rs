//! Completed events and their bodies. Ids sort by time, so the walk ends at the first batch with no old event in it.

use chrono::NaiveDateTime;
use hookproof_domain::{
    event::EventStatus,
    retention::{Position, Swept},
    store::StoreError,
};
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::extension::mysql::{IndexHintScope, MySqlSelectStatementExt},
};

use super::BATCH;
use crate::{
    database::{Transaction, bulk, store_error},
    entity::{attempt, body, event, identity},
};

/// A transaction takes no further body once it deletes this much: MySQL copies each into its binary log.
const BATCH_BYTES: i64 = 8 << 20;

#[derive(FromQueryResult)]
struct Row {
    id: Vec<u8>,
    status: String,
    received_at: NaiveDateTime,
    identity: Option<Vec<u8>>,
    bytes: i64,
}

pub(super) async fn sweep(
    transaction: &Transaction,
    cutoff: NaiveDateTime,
    after: &Position,
) -> Result<Swept, StoreError> {
    let batch = read(transaction, event::Entity::find().filter(event::Column::Id.gt(&after.key[..]))).await?;
    let rows = lock_expired(transaction, &expired_ids(&batch, cutoff), cutoff).await?;
    let mut deleted = 0;
    for ids in bulk::in_lists(&expired_ids(&rows, cutoff)) {
        bulk::delete::<body::Entity>(transaction, body::Column::Id.is_in(ids.clone())).await?;
        bulk::delete::<attempt::Entity>(transaction, attempt::Column::Id.is_in(ids.clone())).await?;
        deleted += bulk::delete::<event::Entity>(transaction, event::Column::Id.is_in(ids)).await?;
    }
    let mut identities: Vec<&[u8]> = rows.iter().filter_map(|row| row.identity.as_deref()).collect();
    // In the order in which intake locks them.
    identities.sort_unstable();
    for list in bulk::in_lists(&identities) {
        bulk::delete::<identity::Entity>(transaction, identity::Column::Identity.is_in(list)).await?;
    }
    Ok(Swept { deleted, next: next(&batch, cutoff) })
}

/// Walks the bodies rather than the events, so that events which lost theirs in earlier runs are not read again.
pub(super) async fn sweep_bodies(
    transaction: &Transaction,
    cutoff: NaiveDateTime,
    after: &Position,
) -> Result<Swept, StoreError> {
    let later = body::Entity::find().filter(body::Column::Id.gt(&after.key[..])).order_by_asc(body::Column::Id);
    let with_body = later.select_only().column(body::Column::Id).limit(BATCH).into_tuple::<Vec<u8>>();
    let with_body = with_body.all(transaction).await.map_err(store_error)?;
    let Some(ids) = bulk::in_lists(&with_body).next() else { return Ok(Swept::default()) };
    let batch = read(transaction, event::Entity::find().filter(event::Column::Id.is_in(ids))).await?;

    let batch = within_budget(&batch, cutoff);
    let rows = lock_expired(transaction, &expired_ids(batch, cutoff), cutoff).await?;
    let mut deleted = 0;
    for ids in bulk::in_lists(&expired_ids(&rows, cutoff)) {
        deleted += bulk::delete::<body::Entity>(transaction, body::Column::Id.is_in(ids)).await?;
    }
    Ok(Swept { deleted, next: next(batch, cutoff) })
}

impl Row {
    fn has_expired(&self, cutoff: NaiveDateTime) -> bool {
        self.received_at < cutoff && self.status == <&str>::from(EventStatus::Completed)
    }
}

async fn read(transaction: &Transaction, mut events: Select<event::Entity>) -> Result<Vec<Row>, StoreError> {
    use event::Column::{Bytes, Id, Identity, ReceivedAt, Status};
    // Left to itself, MySQL scans a small table, and a locking read then waits for rows that it does not want.
    QueryTrait::query(&mut events).force_index("PRIMARY", IndexHintScope::All);
    let batch = events.select_only().columns([Id, Status, ReceivedAt, Identity, Bytes]).order_by_asc(Id).limit(BATCH);
    batch.into_model().all(transaction).await.map_err(store_error)
}

/// Locks the events, and returns those that have still expired. A replay that got there first has made its event
/// pending; one that comes later waits for the lock and finds the body gone.
async fn lock_expired(transaction: &Transaction, ids: &[&[u8]], cutoff: NaiveDateTime) -> Result<Vec<Row>, StoreError> {
    let Some(ids) = bulk::in_lists(ids).next() else { return Ok(Vec::new()) };
    let mut rows =
        read(transaction, event::Entity::find().filter(event::Column::Id.is_in(ids)).lock_exclusive()).await?;
    rows.retain(|row| row.has_expired(cutoff));
    Ok(rows)
}

/// The start of the batch whose expired bodies make up one transaction.
fn within_budget(batch: &[Row], cutoff: NaiveDateTime) -> &[Row] {
    let mut bytes = 0;
    let fills = |row: &Row| {
        bytes += if row.has_expired(cutoff) { row.bytes } else { 0 };
        bytes >= BATCH_BYTES
    };
    batch.iter().position(fills).map_or(batch, |last| &batch[..=last])
}

fn expired_ids(rows: &[Row], cutoff: NaiveDateTime) -> Vec<&[u8]> {
    rows.iter().filter(|row| row.has_expired(cutoff)).map(|row| &row.id[..]).collect()
}

/// Goes on past old events that must stay, such as dead ones, since completed ones may lie behind them.
fn next(batch: &[Row], cutoff: NaiveDateTime) -> Option<Position> {
    let last = batch.last().filter(|_| batch.iter().any(|row| row.received_at < cutoff))?;
    Some(Position { key: last.id.clone(), ..Position::default() })
}
