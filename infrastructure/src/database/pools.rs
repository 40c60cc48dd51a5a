//! Connection pools, and the share of them that each lane gets.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use hookproof_domain::store::Lane;
use parking_lot::Mutex;
use sea_orm::{
    ConnAcquireErr, ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr, IsolationLevel,
    SqliteTransactionMode, TransactionOptions, TransactionTrait,
};
use sqlx::{
    ConnectOptions, Connection as _, Executor,
    mysql::{MySqlConnectOptions, MySqlPoolOptions},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{DatabaseUrl, SetupError};

/// One generation of pools.
pub(super) struct Pools {
    intake: DatabaseConnection,
    work: DatabaseConnection,
    /// Keeps the other lanes from taking every connection of a pool that they share with intake.
    work_permits: Arc<Semaphore>,
    /// SQLite has one writer, and its own busy handler polls. Waiting here is fair and wakes at once.
    write_turn: Option<Arc<Semaphore>>,
    /// Set on each transaction where the sessions do not have it already.
    isolation: Option<IsolationLevel>,
    /// Intake's transactions that are open and empty, newest last; `None` where they are not reused.
    chained: Option<Mutex<Vec<(Open, Instant)>>>,
    pub(super) work_connections: usize,
    pub(super) created: Instant,
}

/// An open transaction, and the places that it holds until it ends.
pub(super) struct Open {
    pub(super) inner: DatabaseTransaction,
    _permits: [Option<OwnedSemaphorePermit>; 2],
}

/// One for each group being written, and one for the readiness probe.
const INTAKE_CONNECTIONS: u32 = 5;
/// A connection that worked this recently is used without a ping.
const TRUSTED_FOR: Duration = Duration::from_secs(1);
/// Room for every size of multi-row statement that intake uses.
const INTAKE_STATEMENTS: usize = 256;
/// MySQL's `max_prepared_stmt_count` is shared by all connections of all instances.
const WORK_STATEMENTS: usize = 64;

// READ COMMITTED takes no gap locks, which is what keeps claims free of deadlocks. Intake waits only a second for
// another transaction's key, so that its neighbours can still be written alone in time. `wait_timeout` frees the
// locks of an instance that vanished. MySQL writes every bound value into the statement's text for its logs, and in a
// multi-byte client character set that takes longer than storing a large body; text columns still check their UTF-8.
const INTAKE_SESSION: &str = "SET SESSION transaction_isolation = 'READ-COMMITTED', innodb_lock_wait_timeout = 1, \
                              lock_wait_timeout = 3, wait_timeout = 120, character_set_client = binary";
const WORK_SESSION: &str =
    "SET SESSION transaction_isolation = 'READ-COMMITTED', lock_wait_timeout = 50, wait_timeout = 1200";

impl Pools {
    pub(super) fn own(url: &DatabaseUrl, max_connections: u32) -> Self {
        let work_connections = max_connections.saturating_sub(INTAKE_CONNECTIONS).max(1);
        let (intake, work) = match url {
            DatabaseUrl::MySql(address) => {
                let intake = address.options.clone().statement_cache_capacity(INTAKE_STATEMENTS);
                let work = address.options.clone().statement_cache_capacity(WORK_STATEMENTS);
                (
                    mysql(intake, Lane::Intake, INTAKE_CONNECTIONS, INTAKE_SESSION),
                    mysql(work, Lane::Work, work_connections, WORK_SESSION),
                )
            }
            // A connection's page cache is emptied whenever another one writes, so intake keeps to one.
            DatabaseUrl::Sqlite(path) => (sqlite(path, Lane::Intake, 1), sqlite(path, Lane::Work, work_connections)),
        };
        let chained = matches!(url, DatabaseUrl::MySql(_)).then(Mutex::default);
        Self { chained, ..Self::new(intake, work, work_connections, None) }
    }

    pub(super) fn host(connection: &DatabaseConnection) -> Result<Self, SetupError> {
        let (size, isolation) = match connection.get_database_backend() {
            DbBackend::MySql => (
                connection.get_mysql_connection_pool().options().get_max_connections(),
                Some(IsolationLevel::ReadCommitted),
            ),
            DbBackend::Sqlite => (connection.get_sqlite_connection_pool().options().get_max_connections(), None),
            _ => return Err(SetupError::Unsupported("hookproof runs on MySQL 8 or SQLite".into())),
        };
        // The other half is for intake and the host's own work.
        Ok(Self::new(connection.clone(), connection.clone(), (size / 2).max(1), isolation))
    }

    pub(super) fn pool(&self, lane: Lane) -> &DatabaseConnection {
        if lane == Lane::Intake { &self.intake } else { &self.work }
    }

    /// Waits for the lane's share of the connections.
    pub(super) async fn permit(&self, lane: Lane) -> Result<Option<OwnedSemaphorePermit>, DbErr> {
        wait_for((lane != Lane::Intake).then_some(&self.work_permits), lane).await
    }

    pub(super) async fn begin(&self, lane: Lane) -> Result<Open, DbErr> {
        if let Some(mut chained) = self.chained(lane).map(Mutex::lock) {
            chained.retain(|(_, since)| since.elapsed() < TRUSTED_FOR);
            if let Some((open, _)) = chained.pop() {
                return Ok(open);
            }
        }
        let permits = [self.permit(lane).await?, wait_for(self.write_turn.as_ref(), lane).await?];
        let options = TransactionOptions {
            isolation_level: self.isolation,
            access_mode: None,
            // A deferred transaction that reads first fails at once, busy timeout or not, if it then has to wait.
            sqlite_transaction_mode: Some(SqliteTransactionMode::Immediate),
        };
        Ok(Open { inner: self.pool(lane).begin_with_options(options).await?, _permits: permits })
    }

    /// Commits. Intake's connection begins its next transaction in the same statement, which saves two of a group's
    /// eight round trips: the `BEGIN`, and the pool's ping. An empty transaction holds no lock and no snapshot.
    pub(super) async fn commit(&self, open: Open, lane: Lane) -> Result<(), DbErr> {
        let Some(chained) = self.chained(lane) else { return open.inner.commit().await };
        open.inner.execute_unprepared("COMMIT AND CHAIN").await?;
        let mut chained = chained.lock();
        let pool = self.intake.get_mysql_connection_pool();
        // With the pool exhausted someone may be waiting on it, who would never see a connection that is kept here.
        if !pool.is_closed() && (pool.size() < INTAKE_CONNECTIONS || pool.num_idle() > 0) {
            chained.push((open, Instant::now()));
        }
        Ok(())
    }

    /// From its first poll on, no connection of these pools is used again.
    pub(super) async fn close(&self) {
        let unchain = async { self.chained.iter().for_each(|chained| chained.lock().clear()) };
        _ = tokio::join!(biased; self.intake.close_by_ref(), self.work.close_by_ref(), unchain);
    }

    fn chained(&self, lane: Lane) -> Option<&Mutex<Vec<(Open, Instant)>>> {
        self.chained.as_ref().filter(|_| lane == Lane::Intake)
    }

    fn new(intake: DatabaseConnection, work: DatabaseConnection, size: u32, isolation: Option<IsolationLevel>) -> Self {
        let write_turn = (work.get_database_backend() == DbBackend::Sqlite).then(|| Arc::new(Semaphore::new(1)));
        let work_connections = size as usize;
        let work_permits = Arc::new(Semaphore::new(work_connections));
        Self {
            intake,
            work,
            work_permits,
            write_turn,
            isolation,
            chained: None,
            work_connections,
            created: Instant::now(),
        }
    }
}

fn acquire_timeout(lane: Lane) -> Duration {
    Duration::from_secs(if lane == Lane::Intake { 4 } else { 15 })
}

async fn wait_for(places: Option<&Arc<Semaphore>>, lane: Lane) -> Result<Option<OwnedSemaphorePermit>, DbErr> {
    let Some(places) = places else { return Ok(None) };
    match tokio::time::timeout(acquire_timeout(lane), places.clone().acquire_owned()).await {
        Ok(Ok(permit)) => Ok(Some(permit)),
        _ => Err(DbErr::ConnectionAcquire(ConnAcquireErr::Timeout)),
    }
}

fn mysql(options: MySqlConnectOptions, lane: Lane, size: u32, session: &'static str) -> DatabaseConnection {
    MySqlPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(acquire_timeout(lane))
        .idle_timeout(Duration::from_secs(60))
        .after_connect(move |connection, _| Box::pin(async move { connection.execute(session).await.map(drop) }))
        // The pool pings every connection on its way back, so only one that has rested needs another ping.
        .test_before_acquire(false)
        .before_acquire(|connection, state| {
            Box::pin(async move {
                if state.idle_for > TRUSTED_FOR {
                    connection.ping().await?;
                }
                Ok(true)
            })
        })
        .connect_lazy_with(options)
        .into()
}

fn sqlite(path: &Path, lane: Lane, size: u32) -> DatabaseConnection {
    let mut options = SqliteConnectOptions::new()
        .filename(path)
        .journal_mode(SqliteJournalMode::Wal)
        // With NORMAL, a power cut can lose commits that were acknowledged.
        .synchronous(SqliteSynchronous::Full)
        // Otherwise an erased body stays in the file's free pages.
        .pragma("secure_delete", "ON")
        .busy_timeout(acquire_timeout(lane))
        .disable_statement_logging();
    if lane == Lane::Intake {
        options = options
            .statement_cache_capacity(INTAKE_STATEMENTS)
            // Each multi-row statement keeps an undo journal, which would otherwise be a temporary file.
            .pragma("temp_store", "MEMORY")
            // Random keys touch the same pages again and again: keep 16 MB of them, and copy each back less often.
            .pragma("cache_size", "-16000")
            .pragma("wal_autocheckpoint", "16000");
    }
    SqlitePoolOptions::new()
        .max_connections(size)
        .acquire_timeout(acquire_timeout(lane))
        .test_before_acquire(false)
        .connect_lazy_with(options)
        .into()
}
