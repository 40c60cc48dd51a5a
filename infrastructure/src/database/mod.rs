//! MySQL and SQLite behind one handle, whose every call is safe to cancel.

pub(crate) mod bulk;
mod connection;
mod error;
mod lock;
mod marker;
mod pools;
mod preflight;
mod session;
pub(crate) mod sql;
mod supervisor;
mod transaction;
mod url;

use std::sync::Arc;

use hookproof_domain::store::Lane;
use parking_lot::RwLock;
use sea_orm::{DatabaseConnection, DbBackend};
use tokio::runtime::Handle;

use self::pools::Pools;
pub use self::{
    connection::Connection,
    error::{SetupError, store_error},
    lock::NamedLock,
    marker::Marker,
    transaction::Transaction,
    url::{DatabaseUrl, InvalidDatabaseUrl},
};

/// A database that holds hookproof's tables. Clones share their connections.
///
/// Statements run on the runtime on which the handle was made, which must outlive the HTTP workers.
#[derive(Clone)]
pub struct Database(Arc<Shared>);

struct Shared {
    origin: Origin,
    backend: DbBackend,
    pools: RwLock<Arc<Pools>>,
    runtime: Handle,
}

enum Origin {
    /// hookproof made the pools, so it may replace them.
    Own { url: DatabaseUrl, max_connections: u32 },
    /// The pool is a host application's, and its sessions are left as they are.
    Host,
}

impl Database {
    /// A handle with pools of its own. It connects when first used; call it inside a Tokio runtime.
    pub fn open(url: DatabaseUrl, max_connections: u32) -> Self {
        let pools = Pools::own(&url, max_connections);
        Self::new(Origin::Own { url, max_connections }, pools)
    }

    /// A handle on a host application's MySQL or SQLite pool. Call it inside a Tokio runtime.
    pub fn on_host(connection: &DatabaseConnection) -> Result<Self, SetupError> {
        let pools = Pools::host(connection)?;
        Ok(Self::new(Origin::Host, pools))
    }

    /// Which database it is.
    pub fn backend(&self) -> DbBackend {
        self.0.backend
    }

    /// For reading outside a transaction. Writes go through a [`Transaction`].
    ///
    /// Never read this way while holding an open transaction: a host's pool may have only one connection.
    pub fn reader(&self, lane: Lane) -> Connection {
        Connection::new(self.clone(), lane)
    }

    /// How many transactions outside intake can be open at once.
    pub fn work_connections(&self) -> usize {
        self.pools().work_connections
    }

    /// Closes hookproof's own connections. A host's pool stays open.
    pub async fn close(&self) {
        if let Origin::Own { .. } = self.0.origin {
            self.pools().close().await;
        }
    }

    /// The pool itself, for migrations, which are never cancelled.
    pub(crate) fn unsupervised(&self) -> DatabaseConnection {
        self.pools().pool(Lane::Work).clone()
    }

    fn new(origin: Origin, pools: Pools) -> Self {
        let backend = pools.pool(Lane::Work).get_database_backend();
        Self(Arc::new(Shared { origin, backend, pools: RwLock::new(Arc::new(pools)), runtime: Handle::current() }))
    }

    fn pools(&self) -> Arc<Pools> {
        self.0.pools.read().clone()
    }
}
