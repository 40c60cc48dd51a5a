//! Reading and deleting kept rejections.

use std::collections::BTreeMap;

use async_trait::async_trait;
use chrono::NaiveDateTime;
use hookproof_domain::{
    clock::Timestamp,
    history::{FreedRejection, KeptRejectionReader, KeptRejectionRepository, Period},
    id::Id,
    kept_rejection::{KEPT_FOR, KeptRejection},
    store::{Lane, StoreError},
};
use sea_orm::{ColumnTrait, ConnectionTrait, FromQueryResult};

use crate::{
    database::{
        Connection, Database, Transaction, bulk,
        sql::{Index, KEPT, Sql, binary_id},
    },
    entity::kept_rejection::{Column, Entity, Model},
    intake::add_to_total,
};

/// Reads the kept rejections.
pub struct SqlKeptRejectionReader(Connection);

/// Deletes kept rejections.
pub struct SqlKeptRejections;

#[derive(FromQueryResult)]
struct Head {
    id: Vec<u8>,
    source: String,
    received_at: NaiveDateTime,
    bytes: i64,
}

const HEAD: &str = "id, source, received_at, bytes";
const BATCH_ROWS: usize = 256;
/// A batch ends with the row that takes it past this.
const BATCH_BYTES: i64 = 4 << 20;

impl SqlKeptRejectionReader {
    /// Reads from this database.
    pub fn new(database: &Database) -> Self {
        Self(database.reader(Lane::Report))
    }

    async fn read(&self, ids: &[Id]) -> Result<Vec<KeptRejection>, StoreError> {
        let rows = KEPT.rows::<Model>(&self.0, "*", ids, |query| query).await?;
        let mut kept = rows.into_iter().map(TryInto::try_into).collect::<Result<Vec<KeptRejection>, _>>()?;
        // Not in SQL, where the bodies would have to fit in the sort buffer.
        kept.sort_unstable_by_key(|rejection| rejection.request_id);
        Ok(kept)
    }
}

#[async_trait]
impl KeptRejectionReader for SqlKeptRejectionReader {
    async fn find(&self, id: Id) -> Result<Option<KeptRejection>, StoreError> {
        Ok(self.read(&[id]).await?.pop())
    }

    async fn batch(
        &self,
        source: Option<&str>,
        period: Period,
        after: Option<Id>,
    ) -> Result<Vec<KeptRejection>, StoreError> {
        let query = KEPT.select(&self.0, HEAD, Index::Primary).and("source =", source).within(&KEPT, period, None);
        let query = query.and("id >", after.map(KEPT.value));
        loop {
            let ids = oldest(&self.0, query.clone(), |_| true).await?;
            let kept = self.read(&ids).await?;
            // Another run may have taken the whole batch in between, which is not the end.
            if ids.is_empty() || !kept.is_empty() {
                return Ok(kept);
            }
        }
    }
}

#[async_trait]
impl KeptRejectionRepository<Transaction> for SqlKeptRejections {
    async fn remove(&self, transaction: &Transaction, ids: &[Id]) -> Result<Vec<FreedRejection>, StoreError> {
        let free = |row: Head| Ok(FreedRejection { id: binary_id(row.id)?, source: row.source, bytes: row.bytes });
        let rows = KEPT.rows::<Head>(transaction, HEAD, ids, Sql::for_update).await?;
        let freed = rows.into_iter().map(free).collect::<Result<Vec<_>, StoreError>>()?;
        for list in KEPT.lists(&freed.iter().map(|freed| freed.id).collect::<Vec<_>>()) {
            bulk::delete::<Entity>(transaction, Column::Id.is_in(list)).await?;
        }
        Ok(freed)
    }

    async fn free_room(&self, transaction: &Transaction, freed: &[FreedRejection]) -> Result<(), StoreError> {
        // In order of name, as intake locks them.
        let mut by_source = BTreeMap::<&str, i64>::new();
        freed.iter().for_each(|freed| *by_source.entry(&freed.source).or_default() += freed.bytes);
        for (source, bytes) in by_source {
            add_to_total(transaction, source, -bytes).await?;
        }
        Ok(())
    }

    async fn expire(&self, transaction: &Transaction, now: Timestamp) -> Result<u64, StoreError> {
        let (query, cutoff) = (KEPT.select(transaction, HEAD, Index::Primary), (now - KEPT_FOR).naive_utc());
        let ids = oldest(transaction, query, |row| row.received_at < cutoff).await?;
        let freed = self.remove(transaction, &ids).await?;
        self.free_room(transaction, &freed).await?;
        Ok(freed.len() as u64)
    }
}

/// Of the first rows that the query selects, as many wanted ones as make up a batch.
async fn oldest(on: &impl ConnectionTrait, query: Sql, wanted: impl Fn(&Head) -> bool) -> Result<Vec<Id>, StoreError> {
    let rows = query.push(&format!("ORDER BY id LIMIT {BATCH_ROWS}")).rows::<Head>(on).await?;
    let mut bytes = 0;
    let has_room = |row: &Head| {
        bytes += row.bytes;
        bytes - row.bytes < BATCH_BYTES
    };
    rows.into_iter().filter(wanted).take_while(has_room).map(|row| binary_id(row.id)).collect()
}
