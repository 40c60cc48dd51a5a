//! Receipts and their tallies. Both have keys that sort by time, so the walk ends where the young ones begin.

use chrono::NaiveDateTime;
use hookproof_domain::{
    id::Id,
    retention::{Position, Swept},
    store::StoreError,
};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::BATCH;
use crate::{
    database::{Transaction, bulk, store_error},
    entity::{
        receipt::{Column, Entity},
        tally,
    },
};

pub(super) async fn sweep(
    transaction: &Transaction,
    cutoff: NaiveDateTime,
    after: &Position,
) -> Result<Swept, StoreError> {
    let rows: Vec<(String, NaiveDateTime)> = Entity::find()
        .select_only()
        .columns([Column::RequestId, Column::ReceivedAt])
        .filter(Column::RequestId.gt(String::from_utf8_lossy(&after.key).as_ref()))
        .order_by_asc(Column::RequestId)
        .limit(BATCH)
        .into_tuple()
        .all(transaction)
        .await
        .map_err(store_error)?;
    let expired: Vec<String> = rows.into_iter().filter(|(_, at)| *at < cutoff).map(|(id, _)| id).collect();
    let mut deleted = 0;
    for list in bulk::in_lists(&expired) {
        deleted += bulk::delete::<Entity>(transaction, Column::RequestId.is_in(list)).await?;
    }
    Ok(Swept { deleted, next: expired.last().map(|id| Position { key: id.clone().into(), ..Position::default() }) })
}

/// Needs no position: the time is the key, so every row that a batch reads goes.
pub(super) async fn sweep_tallies(transaction: &Transaction, cutoff: NaiveDateTime) -> Result<Swept, StoreError> {
    let minutes: Vec<NaiveDateTime> = tally::Entity::find()
        .select_only()
        .column(tally::Column::Minute)
        .filter(tally::Column::Minute.lt(cutoff))
        .order_by_asc(tally::Column::Minute)
        .limit(BATCH)
        .into_tuple()
        .all(transaction)
        .await
        .map_err(store_error)?;
    let Some(last) = minutes.last() else { return Ok(Swept::default()) };
    let deleted = bulk::delete::<tally::Entity>(transaction, tally::Column::Minute.lte(*last)).await?;
    Ok(Swept { deleted, next: Some(Position::default()) })
}

pub(super) async fn newest(connection: &impl ConnectionTrait) -> Result<Option<Id>, StoreError> {
    let newest = Entity::find().select_only().column(Column::RequestId).order_by_desc(Column::RequestId);
    let id: Option<String> = newest.into_tuple().one(connection).await.map_err(store_error)?;
    Ok(id.and_then(|id| id.parse().ok()))
}
