//! Transactions that can be lent to a handler and cancelled at any point.

use std::{
    fmt, mem,
    sync::{Arc, OnceLock},
};

use async_trait::async_trait;
use hookproof_domain::store::{Failure, Lane, StoreError, Transactions};
use sea_orm::DbErr;
use tokio::sync::Mutex;

use super::{
    Database,
    connection::{Call, connection_through_run},
    pools::{Open, Pools},
    store_error,
    supervisor::gone,
};

/// A database transaction. Pass `&transaction` wherever sea-orm takes a connection.
///
/// It takes a connection at its first statement, so slow work before that holds none. Whoever opened it ends it;
/// after that, statements on a clone fail.
#[derive(Clone)]
pub struct Transaction {
    database: Database,
    lane: Lane,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    /// Why it can no longer commit. After a deadlock MySQL has rolled back and commits each further statement by
    /// itself, so a handler that ignores the error must not get to write on.
    broken: OnceLock<StoreError>,
}

#[derive(Default)]
enum State {
    #[default]
    Unopened,
    Open(Arc<Pools>, Open),
    Ended,
}

#[async_trait]
impl Transactions<Transaction> for Database {
    fn begin(&self, lane: Lane) -> Transaction {
        Transaction { database: self.clone(), lane, shared: Arc::default() }
    }

    async fn commit(&self, transaction: Transaction) -> Result<(), StoreError> {
        let ended = transaction.end(true).await;
        transaction.shared.broken.get().cloned().map_or(ended.map_err(store_error), Err)
    }

    async fn rollback(&self, transaction: Transaction) {
        if let Err(error) = transaction.end(false).await {
            tracing::debug!(error = %store_error(error), "a rollback failed; the lost connection undoes the work");
        }
    }
}

impl Transaction {
    async fn run<T: Send + 'static>(&self, call: impl Call<T>) -> Result<T, DbErr> {
        let Self { database, lane, shared } = self.clone();
        let work = async move {
            let mut state = shared.state.lock().await;
            if shared.broken.get().is_some() {
                return Err(gone("an earlier failure has undone the transaction"));
            }
            // It stays `Ended` if this task is dropped half-way.
            let (pools, open) = match mem::replace(&mut *state, State::Ended) {
                State::Unopened => {
                    let pools = database.pools();
                    let open = pools.begin(lane).await?;
                    (pools, open)
                }
                State::Open(pools, open) => (pools, open),
                State::Ended => return Err(gone("the transaction has ended")),
            };
            let result = call((&open.inner).into()).await;
            *state = State::Open(pools, open);
            result.inspect_err(|error| shared.note(error))
        };
        self.database.supervise(self.lane, work).await.inspect_err(|error| self.shared.note(error))
    }

    async fn end(&self, commit: bool) -> Result<(), DbErr> {
        let (shared, lane) = (self.shared.clone(), self.lane);
        let work = async move {
            match mem::replace(&mut *shared.state.lock().await, State::Ended) {
                State::Unopened => Ok(()),
                State::Open(pools, open) if commit && shared.broken.get().is_none() => pools.commit(open, lane).await,
                State::Open(_, open) => open.inner.rollback().await,
                State::Ended => Err(gone("the transaction has ended")),
            }
        };
        self.database.supervise(self.lane, work).await
    }
}

impl Shared {
    fn note(&self, error: &DbErr) {
        let error = store_error(error.clone());
        if error.failure != Failure::Refused {
            self.broken.get_or_init(|| error);
        }
    }
}

connection_through_run!(Transaction);

impl fmt::Debug for Transaction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Transaction")
    }
}
