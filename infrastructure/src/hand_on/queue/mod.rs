//! The stored deliveries.

mod attempts;
pub(crate) mod outages;
mod picking;
pub(crate) mod queues;
pub(crate) mod rows;
mod statistics;
mod turns;

use std::collections::{BTreeSet, HashMap};

use async_trait::async_trait;
use hookproof_domain::{
    clock::Timestamp,
    hand_on::queue::{
        Attempt, AttemptResult, DeliveryKey, DeliveryState, Due, EventQueue, Pick, QueueName, Queued, Service,
    },
    id::Id,
    record::content::StoredContent,
    request::Headers,
    store::{Lane, StoreError},
};

use self::statistics::Statistics;
pub use self::turns::SqlTurns;
use crate::{
    database::{Database, Transaction, bulk},
    encryption::Codec,
    entity::delivery,
    migration::first_queue,
};

/// Finds deliveries through the queues' index, and changes them by primary key.
///
/// On SQLite a transaction is the only writer, so it needs no row locks.
pub struct SqlEventQueue {
    database: Database,
    codec: Codec,
    statistics: Statistics,
}

impl SqlEventQueue {
    /// The queue in this database.
    pub fn new(database: &Database, codec: &Codec) -> Self {
        Self { database: database.clone(), codec: codec.clone(), statistics: Statistics::new() }
    }
}

#[async_trait]
impl EventQueue<Transaction> for SqlEventQueue {
    async fn due(&self, only: Option<&QueueName>, now: Timestamp) -> Result<Vec<Due>, StoreError> {
        let on = self.database.reader(Lane::Work);
        let due = queues::due(&on, only, now).await?;
        if only.is_none() {
            self.statistics.look_after(&on).await;
        }
        Ok(due)
    }

    async fn lock_due(
        &self,
        transaction: &Transaction,
        queue: &QueueName,
        pick: Pick,
        limit: usize,
        now: Timestamp,
    ) -> Result<Vec<Queued>, StoreError> {
        picking::Picker { transaction, queue, limit, now }.lock(pick).await
    }

    async fn lock(&self, transaction: &Transaction, keys: &[DeliveryKey]) -> Result<Vec<Queued>, StoreError> {
        let mut locked = rows::lock(transaction, keys, |query| query).await?;
        // The others may still lie in their events' rows, as the first release stored them.
        if locked.len() < keys.len() {
            let found: BTreeSet<_> = locked.iter().map(|queued| queued.state.key()).collect();
            let missing: Vec<_> = keys.iter().filter(|key| !found.contains(key)).cloned().collect();
            first_queue::move_ids(transaction, &missing.iter().map(|key| key.event).collect::<Vec<_>>()).await?;
            locked.extend(rows::lock(transaction, &missing, |query| query).await?);
        }
        Ok(locked)
    }

    async fn contents(&self, transaction: &Transaction, ids: &[Id]) -> Result<HashMap<Id, StoredContent>, StoreError> {
        rows::contents(transaction, &self.codec, ids).await
    }

    async fn headers(&self, transaction: &Transaction, ids: &[Id]) -> Result<HashMap<Id, Headers>, StoreError> {
        rows::headers(transaction, &self.codec, ids).await
    }

    async fn latest_results(
        &self,
        transaction: &Transaction,
        keys: &[DeliveryKey],
    ) -> Result<HashMap<DeliveryKey, AttemptResult>, StoreError> {
        attempts::latest_results(transaction, keys).await
    }

    async fn save(
        &self,
        transaction: &Transaction,
        states: &[&DeliveryState],
        attempts: &[Attempt],
    ) -> Result<(), StoreError> {
        // In the order in which they are locked.
        let mut states = states.to_vec();
        states.sort_unstable_by_key(|state| (&state.queue.consumer, state.event));
        bulk::upsert(transaction, states.into_iter().map(delivery::row).collect(), delivery::FIXED_COLUMNS).await?;
        attempts::record(transaction, attempts).await
    }

    async fn note_service(
        &self,
        transaction: &Transaction,
        queue: &QueueName,
        service: Service<'_>,
    ) -> Result<(), StoreError> {
        outages::note(transaction, queue, service).await
    }
}
