//! Every transaction of the operators' use cases. Each is one small batch, and is run again if it loses a conflict.

use std::{collections::BTreeSet, sync::Arc};

use async_trait::async_trait;
use hookproof_domain::{
    clock::Timestamp,
    gateway::GatewayError,
    history::{Changes, EventEditor, EventFilter, EventState, Replay, Verdicts},
    id::Id,
    inbox::Handling,
    source::{SourceName, TenantName},
    store::{StoreError, Transactions},
    tenant::{Tenant, TenantRepository},
    verification::{Arrival, Verification},
};

use crate::{
    arrivals::Arrivals,
    delivery::DeliveryStore,
    receive::{Entry, Recorder},
    transact::transact,
};

/// What [`Operations`](super::Operations) writes through.
pub struct OperationsWriter<Tx> {
    /// Opens and ends transactions.
    pub transactions: Arc<dyn Transactions<Tx>>,
    /// Stores recovered events, as intake does, and holds the kept rejections.
    pub recorder: Arc<Recorder<Tx>>,
    /// Locks and erases events.
    pub editor: Arc<dyn EventEditor<Tx>>,
    /// Saves their deliveries.
    pub deliveries: Arc<DeliveryStore<Tx>>,
    /// Changes tenants.
    pub tenants: Arc<dyn TenantRepository<Tx>>,
    /// Is told of deliveries that have become due.
    pub arrivals: Arrivals,
}

/// [`OperationsWriter`] without its type of transaction.
#[async_trait]
pub(super) trait Writes: Send + Sync {
    /// Replays those that can be. It leaves out those that the replay no longer selects.
    async fn replay(&self, ids: &[Id], replay: &Replay, now: Timestamp) -> Result<Verdicts, StoreError>;

    /// Discards what the filter means of these events. It leaves out those that it no longer selects.
    async fn discard(&self, ids: &[Id], filter: &EventFilter, now: Timestamp) -> Result<Verdicts, StoreError>;

    /// Erases the events, and returns the state that each was in.
    async fn erase(&self, ids: &[Id], now: Timestamp) -> Result<Vec<EventState>, StoreError>;

    /// Deletes kept rejections, and returns how many were still there.
    async fn delete_kept(&self, ids: &[Id]) -> Result<u64, StoreError>;

    /// Stores the tenants.
    async fn save_tenants(
        &self,
        source: &SourceName,
        tenants: &[(TenantName, Tenant)],
        now: Timestamp,
    ) -> Result<(), StoreError>;

    /// Deletes the tenant, and returns whether it existed.
    async fn delete_tenant(&self, source: &SourceName, name: &TenantName, now: Timestamp) -> Result<bool, StoreError>;

    /// Steps 1 to 3, by the service that [`Self::recover`] goes on with.
    async fn examine(&self, arrival: Arrival<'_>) -> Result<Verification, GatewayError>;

    /// Turns kept rejections into events, and returns how each ended. Those that are no longer kept are left out.
    async fn recover(&self, verified: &[Verified], now: Timestamp) -> Result<Vec<Verification>, StoreError>;
}

/// A kept rejection that has passed steps 1 to 3.
pub(super) struct Verified {
    /// The id that it is kept under.
    pub(super) kept: Id,
    pub(super) verification: Verification,
}

#[async_trait]
impl<Tx: Clone + Send + Sync> Writes for OperationsWriter<Tx> {
    async fn replay(&self, ids: &[Id], replay: &Replay, now: Timestamp) -> Result<Verdicts, StoreError> {
        self.change(|transaction| async move {
            let states = self.editor.lock(&transaction, ids).await?;
            let with_body = self.editor.with_body(&transaction, ids).await?;
            let mut changes = Changes::default();
            let verdicts = replay.apply(&states, &with_body, &self.recorder.sources, now, &mut changes);
            // Left to the next claim, a turn that is passed on meanwhile would go to a later event.
            self.deliveries.line_up(&transaction, changes.joining(&states, &self.recorder.sources)).await?;
            Ok((verdicts, changes))
        })
        .await
    }

    async fn discard(&self, ids: &[Id], filter: &EventFilter, now: Timestamp) -> Result<Verdicts, StoreError> {
        self.change(|transaction| async move {
            let states = self.editor.lock(&transaction, ids).await?;
            let mut changes = Changes::default();
            Ok((changes.discard(&states, filter, now), changes))
        })
        .await
    }

    async fn erase(&self, ids: &[Id], now: Timestamp) -> Result<Vec<EventState>, StoreError> {
        self.change(|transaction| async move {
            let states = self.editor.lock(&transaction, ids).await?;
            let mut changes = Changes::default();
            let mut erased = Vec::new();
            for state in states.iter().filter(|state| state.event.erased_at.is_none()) {
                changes.erase(state, now);
                erased.push(state.event.id);
            }
            self.editor.erase(&transaction, &erased, now).await?;
            Ok((states, changes))
        })
        .await
    }

    async fn delete_kept(&self, ids: &[Id]) -> Result<u64, StoreError> {
        transact(&*self.transactions, |transaction| async move {
            Ok(self.recorder.kept.remove(&transaction, ids).await?.len() as u64)
        })
        .await
    }

    async fn save_tenants(
        &self,
        source: &SourceName,
        tenants: &[(TenantName, Tenant)],
        now: Timestamp,
    ) -> Result<(), StoreError> {
        let save = |transaction| async move { self.tenants.save(&transaction, source, tenants, now).await };
        transact(&*self.transactions, save).await
    }

    async fn delete_tenant(&self, source: &SourceName, name: &TenantName, now: Timestamp) -> Result<bool, StoreError> {
        let delete = |transaction| async move { self.tenants.delete(&transaction, source, name, now).await };
        transact(&*self.transactions, delete).await
    }

    async fn examine(&self, arrival: Arrival<'_>) -> Result<Verification, GatewayError> {
        self.recorder.service.examine(arrival).await
    }

    async fn recover(&self, verified: &[Verified], now: Timestamp) -> Result<Vec<Verification>, StoreError> {
        let ids = &verified.iter().map(|verified| verified.kept).collect::<Vec<_>>();
        transact(&*self.transactions, |transaction| async move {
            // Whoever deletes a kept row decides its fate, so neither a second recovery nor an erasure is overtaken.
            let won = BTreeSet::from_iter(self.recorder.kept.remove(&transaction, ids).await?);
            let won = verified.iter().filter(|verified| won.contains(&verified.kept));
            let mut entries: Vec<Entry> = won.map(|verified| verified.verification.clone().into()).collect();
            self.recorder.record(&transaction, &mut entries, Handling::Queued, now).await?;
            Ok(entries.into_iter().map(|entry| entry.verification).collect())
        })
        .await
    }
}

impl<Tx: Clone + Send + Sync> OperationsWriter<Tx> {
    /// Saves the changes that `decide` comes to, in its transaction, and wakes the consumers that may have work now.
    async fn change<T, Decided>(&self, decide: impl Fn(Tx) -> Decided) -> Result<T, StoreError>
    where
        Decided: Future<Output = Result<(T, Changes), StoreError>>,
    {
        let decide = &decide;
        let (value, changes) = transact(&*self.transactions, |transaction| async move {
            let (value, mut changes) = decide(transaction.clone()).await?;
            self.editor.add_deliveries(&transaction, &changes.added).await?;
            self.deliveries.save(&transaction, changes.changed.iter_mut().collect(), &changes.attempts).await?;
            Ok((value, changes))
        })
        .await?;
        let queues: BTreeSet<_> = changes.changed.iter().chain(&changes.added).map(|state| &state.queue).collect();
        queues.into_iter().for_each(|queue| self.arrivals.wake(queue));
        Ok(value)
    }
}
