//! Stopping a search that nobody waits for. It runs on its connection's own thread, which outlives a dropped future.

use std::sync::Arc;

use sqlx::{SqliteConnection, sqlite::SqlitePoolOptions};

tokio::task_local! {
    /// Lives as long as the search is wanted.
    static SEARCH: Arc<()>;
}

/// How many steps of SQLite's virtual machine pass between two looks.
const STEPS: i32 = 10_000;

/// Runs work whose statements on a pool [of searches](for_searches) stop when it is dropped.
pub(in crate::database) fn interruptible<T>(work: impl Future<Output = T>) -> impl Future<Output = T> {
    SEARCH.scope(Arc::new(()), work)
}

/// Ties each connection to the search that takes it. sqlx calls both hooks on the task that asked.
pub(super) fn for_searches(pool: SqlitePoolOptions) -> SqlitePoolOptions {
    pool.after_connect(|connection, _| Box::pin(tie(connection)))
        .before_acquire(|connection, _| Box::pin(async { tie(connection).await.map(|()| true) }))
}

async fn tie(connection: &mut SqliteConnection) -> sqlx::Result<()> {
    let search = SEARCH.try_with(Arc::downgrade).ok();
    let is_wanted = move || search.as_ref().is_none_or(|search| search.strong_count() > 0);
    connection.lock_handle().await?.set_progress_handler(STEPS, is_wanted);
    Ok(())
}
