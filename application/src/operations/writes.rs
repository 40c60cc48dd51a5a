//! Every transaction of the operators' use cases. Each is one small batch, and is run again if it loses a conflict.

use std::{collections::BTreeSet, sync::Arc};

use async_trait::async_trait;
use hookproof_domain::{
    clock::Timestamp,
    event::EventStatus,
    gateway::GatewayError,
    history::{EventEditor, EventState},
    id::Id,
    inbox::Handling,
    store::{StoreError, Transactions},
    verification::{Arrival, Verification},
};

use crate::{
    receive::{Entry, Recorder},
    transact::transact,
};

/// What [`Operations`](super::Operations) writes through.
pub struct OperationsWriter<Tx> {
    /// Opens and ends transactions.
    pub transactions: Arc<dyn Transactions<Tx>>,
    /// Stores recovered events, as intake does, and holds the kept rejections.
    pub recorder: Arc<Recorder<Tx>>,
    /// Replays and erases.
    pub editor: Arc<dyn EventEditor<Tx>>,
}

/// [`OperationsWriter`] without its type of transaction.
#[async_trait]
pub(super) trait Writes: Send + Sync {
    /// Replays those that can be, and returns the state that each was in. It leaves out those that have moved on from
    /// the `statuses`, if any, by which they were selected.
    async fn replay(&self, ids: &[Id], statuses: &[EventStatus], now: Timestamp)
    -> Result<Vec<EventState>, StoreError>;

    /// Erases the events, and returns the state that each was in.
    async fn erase(&self, ids: &[Id], now: Timestamp) -> Result<Vec<EventState>, StoreError>;

    /// Deletes kept rejections, and returns how many were still there.
    async fn discard(&self, ids: &[Id]) -> Result<u64, StoreError>;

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
    async fn replay(
        &self,
        ids: &[Id],
        statuses: &[EventStatus],
        now: Timestamp,
    ) -> Result<Vec<EventState>, StoreError> {
        transact(&*self.transactions, |transaction| async move {
            let mut states = self.editor.lock(&transaction, ids).await?;
            states.retain(|state| statuses.is_empty() || statuses.contains(&state.event.status));
            let ids = ids_where(&states, |state| state.obstacle().is_none());
            self.editor.requeue(&transaction, &ids, now).await?;
            Ok(states)
        })
        .await
    }

    async fn erase(&self, ids: &[Id], now: Timestamp) -> Result<Vec<EventState>, StoreError> {
        transact(&*self.transactions, |transaction| async move {
            let states = self.editor.lock(&transaction, ids).await?;
            let ids = ids_where(&states, |state| state.event.erased_at.is_none());
            self.editor.erase(&transaction, &ids, now).await?;
            Ok(states)
        })
        .await
    }

    async fn discard(&self, ids: &[Id]) -> Result<u64, StoreError> {
        transact(&*self.transactions, |transaction| async move {
            Ok(self.recorder.kept.remove(&transaction, ids).await?.len() as u64)
        })
        .await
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

fn ids_where(states: &[EventState], wanted: impl Fn(&EventState) -> bool) -> Vec<Id> {
    states.iter().filter(|state| wanted(state)).map(|state| state.event.id).collect()
}
