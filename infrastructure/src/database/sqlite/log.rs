//! Keeping the write-ahead log short.
//!
//! SQLite starts the log afresh only at a moment when nobody reads from it. Searches that overlap leave no such moment,
//! so once the log is long, new searches wait for one. Writers never wait for a reader.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc, Weak,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use sqlx::{
    SqlitePool,
    sqlite::{SqliteConnectOptions, SqlitePoolOptions},
};
use tokio::time::{Instant, sleep};

pub(super) struct Log {
    database: PathBuf,
    /// Its connection gives up at once instead of keeping writers out while it waits.
    pool: SqlitePool,
    /// The length at which a wait was last in vain, as it is while a backup reads.
    stuck_at: AtomicU64,
}

/// Intake copies the log back when it has this many pages, of 4 KiB.
pub(super) const CHECKPOINT_PAGES: u64 = 16_000;
/// What the file is cut back to. Ordinary use stays below it, and so does not cut and grow it again and again.
pub(super) const KEPT_BYTES: u64 = 72 << 20;
const LONG_BYTES: u64 = 128 << 20;
/// A search waits this long for every [`LONG_BYTES`] of log, so that it comes to outlast even a slow search.
const WAIT: Duration = Duration::from_secs(10);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const TRY_EVERY: Duration = Duration::from_millis(50);
const LOOK_EVERY: Duration = Duration::from_secs(5);

impl Log {
    /// The log of the database that these options open. Call it inside a Tokio runtime.
    pub(super) fn watch(options: SqliteConnectOptions) -> Arc<Self> {
        let database = options.get_filename().to_owned();
        let pool = SqlitePoolOptions::new().max_connections(1).connect_lazy_with(options.busy_timeout(Duration::ZERO));
        let log = Arc::new(Self { database, pool, stuck_at: AtomicU64::new(0) });
        tokio::spawn(shorten_now_and_then(Arc::downgrade(&log)));
        log
    }

    /// Waits, for a limited time, until the log is not long.
    pub(super) async fn make_way(&self) {
        let bytes = self.bytes();
        if bytes <= LONG_BYTES {
            return self.stuck_at.store(0, Ordering::Relaxed);
        }
        if bytes < self.stuck_at.load(Ordering::Relaxed) + LONG_BYTES {
            return;
        }
        let deadline = Instant::now() + WAIT.mul_f64(bytes as f64 / LONG_BYTES as f64).min(LONGEST_WAIT);
        while self.bytes() > LONG_BYTES {
            if Instant::now() > deadline {
                tracing::warn!(mib = bytes >> 20, "a long read keeps SQLite's write-ahead log from shrinking");
                return self.stuck_at.store(self.bytes(), Ordering::Relaxed);
            }
            self.shorten().await;
            sleep(TRY_EVERY).await;
        }
    }

    pub(super) async fn close(&self) {
        self.pool.close().await;
    }

    /// The first step copies beside the writers, so that little is left for the second, which keeps them out.
    async fn shorten(&self) {
        let steps = "PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)";
        if let Err(error) = sqlx::raw_sql(steps).execute(&self.pool).await {
            tracing::debug!(%error, "the write-ahead log was not shortened");
        }
    }

    fn bytes(&self) -> u64 {
        // SQLite keeps the log beside the file that a link leads to.
        let Ok(database) = self.database.canonicalize() else { return 0 };
        let mut log = database.into_os_string();
        log.push("-wal");
        Path::new(&log).metadata().map_or(0, |file| file.len())
    }
}

/// Without this, the file would stay long until the next writes.
async fn shorten_now_and_then(log: Weak<Log>) {
    loop {
        sleep(LOOK_EVERY).await;
        let Some(log) = log.upgrade() else { return };
        if log.bytes() > KEPT_BYTES {
            log.shorten().await;
        }
    }
}
