//! Putting a file into WAL mode.

use std::time::Duration;

use hookproof_domain::store::{Lane, StoreError};
use sea_orm::ConnectionTrait;
use tokio::time::{Instant, sleep};

use crate::database::{Database, error::is_sqlite_busy, lanes::acquire_timeout, store_error};

const TRY_EVERY: Duration = Duration::from_millis(20);

/// The first connection to a file switches it to WAL mode. SQLite does not wait for the lock that this takes, which a
/// host on the same file, or another process that starts, may hold.
pub(in crate::database) async fn switch_to_wal(database: &Database) -> Result<(), StoreError> {
    let deadline = Instant::now() + acquire_timeout(Lane::Work);
    loop {
        match database.reader(Lane::Work).execute_unprepared("SELECT 1").await.map_err(store_error) {
            Err(error) if is_sqlite_busy(&error) && Instant::now() < deadline => sleep(TRY_EVERY).await,
            result => return result.map(drop),
        }
    }
}
