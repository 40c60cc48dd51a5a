//! Nonces are random, so the expired ones lie anywhere and the whole table is walked.

use chrono::NaiveDateTime;
use hookproof_domain::{
    retention::{Position, Swept},
    store::StoreError,
};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::BATCH;
use crate::{
    database::{Transaction, bulk, store_error},
    entity::nonce::{Column, Entity},
};

/// Reading is far cheaper than deleting, so a stretch of young nonces is passed in longer strides.
const STRIDE: u64 = 4 * BATCH;

pub(super) async fn sweep(
    transaction: &Transaction,
    cutoff: NaiveDateTime,
    after: &Position,
) -> Result<Swept, StoreError> {
    let same_source = Entity::find().filter(Column::Source.eq(&after.source)).filter(Column::Nonce.gt(&after.key[..]));
    let rows: Vec<(Vec<u8>, NaiveDateTime)> = (same_source.select_only().columns([Column::Nonce, Column::ReceivedAt]))
        .order_by_asc(Column::Nonce)
        .limit(STRIDE)
        .into_tuple()
        .all(transaction)
        .await
        .map_err(store_error)?;
    let Some((last, _)) = rows.last() else {
        return Ok(Swept { deleted: 0, next: next_source(transaction, &after.source).await? });
    };

    let expired = rows.iter().filter(|(_, received_at)| *received_at < cutoff);
    let expired: Vec<&[u8]> = expired.map(|(nonce, _)| &nonce[..]).take(BATCH as usize).collect();
    let mut deleted = 0;
    for list in bulk::in_lists(&expired) {
        // The time is checked again: since it was read, the nonce may have been freed and used anew.
        let keys = Condition::all().add(Column::Source.eq(&after.source)).add(Column::Nonce.is_in(list));
        deleted += bulk::delete::<Entity>(transaction, keys.add(Column::ReceivedAt.lt(cutoff))).await?;
    }
    let reached = expired.get(BATCH as usize - 1).copied().unwrap_or(last);
    Ok(Swept { deleted, next: Some(Position { source: after.source.clone(), key: reached.to_vec() }) })
}

/// Taken from the table and not from the settings, so that the nonces of a removed source go too.
async fn next_source(transaction: &Transaction, after: &str) -> Result<Option<Position>, StoreError> {
    let later = Entity::find().filter(Column::Source.gt(after)).order_by_asc(Column::Source);
    let row = later.one(transaction).await.map_err(store_error)?;
    Ok(row.map(|row| Position { source: row.source, key: Vec::new() }))
}
