//! Keeping rejected requests, within each source's room.

use std::collections::BTreeMap;

use async_trait::async_trait;
use hookproof_domain::{
    kept_rejection::{KEPT_BYTES_PER_SOURCE, KeptRejection, RejectionKeeper},
    store::StoreError,
};
use sea_orm::{EntityTrait, Value};

use crate::{
    database::{Writer, bulk, store_error},
    entity::{headers, kept_rejection::Column, kept_total},
};

/// The kept rejections.
pub struct SqlRejectionKeeper;

/// What a row is charged beside its content, so that empty requests cannot be kept without end.
const ROW_BYTES: usize = 256;

#[async_trait]
impl<Tx: Writer> RejectionKeeper<Tx> for SqlRejectionKeeper {
    async fn keep(&self, transaction: &Tx, rejections: &[&KeptRejection]) -> Result<(), StoreError> {
        // Totals are locked in order of name, so that instances do not deadlock.
        let mut by_source = BTreeMap::<&str, Vec<_>>::new();
        for rejection in rejections {
            by_source.entry(rejection.source.as_str()).or_default().push(*rejection);
        }
        for (source, rejections) in by_source {
            // The first reading takes no lock, so that a source with no room costs one cheap statement.
            let room = room_left(transaction, source).await?;
            let mut charge = 0;
            let fitting = rejections.into_iter().filter_map(|rejection| {
                let (headers, request) = (headers::encode(rejection.request.headers()), &rejection.request);
                let bytes = (ROW_BYTES + request.query().len() + headers.len() + request.body().len()) as i64;
                (charge + bytes <= room).then(|| {
                    charge += bytes;
                    row(rejection, headers, bytes)
                })
            });
            let rows: Vec<_> = fitting.collect();
            if rows.is_empty() {
                continue;
            }
            add_to_total(transaction, source, charge).await?;
            // Another instance may have taken the room in between. Now the total is locked, so this reading holds.
            if room_left(transaction, source).await? < 0 {
                add_to_total(transaction, source, -charge).await?;
            } else {
                bulk::insert(transaction, rows, "").await?;
            }
        }
        Ok(())
    }
}

/// Changes the room that a source's kept rejections take, and locks its total.
pub(crate) async fn add_to_total(transaction: &impl Writer, source: &str, bytes: i64) -> Result<(), StoreError> {
    let row = [(kept_total::Column::Source, source.into()), (kept_total::Column::Bytes, bytes.into())];
    bulk::insert(transaction, vec![row], &bulk::adding(transaction, kept_total::Column::Bytes)).await
}

async fn room_left(transaction: &impl Writer, source: &str) -> Result<i64, StoreError> {
    let total = kept_total::Entity::find_by_id(source).one(transaction).await.map_err(store_error)?;
    Ok(KEPT_BYTES_PER_SOURCE.cast_signed() - total.map_or(0, |total| total.bytes))
}

fn row(rejection: &KeptRejection, headers: Vec<u8>, bytes: i64) -> [(Column, Value); 8] {
    [
        (Column::Id, rejection.request_id.as_bytes()[..].into()),
        (Column::Source, rejection.source.as_str().into()),
        (Column::ReceivedAt, rejection.received_at.naive_utc().into()),
        (Column::Bytes, bytes.into()),
        (Column::Method, rejection.request.method().into()),
        (Column::Query, rejection.request.query().into()),
        (Column::Headers, headers.into()),
        (Column::Body, rejection.request.body().to_vec().into()),
    ]
}
