//! Keeps MySQL from reading a whole backlog at each poll.
//!
//! MySQL steps from one queue to the next only if its statistics say that queues are long, and no hint can make it.
//! It takes them when it opens the table, so a table that it opened empty can stay misjudged while connections last.

use std::time::{Duration, Instant};

use hookproof_domain::{record::event::EventStatus, store::StoreError};
use parking_lot::Mutex;
use sea_orm::{ConnectionTrait, DbBackend, FromQueryResult};

use super::queues;
use crate::database::{Connection, sql::Sql, store_error};

pub(super) struct Statistics {
    next_look: Mutex<Instant>,
}

/// How MySQL would run the poll.
#[derive(FromQueryResult)]
struct Plan {
    rows: Option<u64>,
    #[sea_orm(from_alias = "Extra")]
    notes: Option<String>,
}

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// Where the queues really are many and short, new statistics change nothing.
const REST_AFTER_RENEWAL: Duration = Duration::from_mins(1);
/// A poll may read this many rows in any way.
const FEW_ROWS: u64 = 1000;
/// Before 8.0.24 it would make intake wait for every search that is under way, so those versions see a comment.
const RENEWAL: &str = "/*!80024 ANALYZE LOCAL TABLE webhook_deliveries */";

impl Statistics {
    pub(super) fn new() -> Self {
        Self { next_look: Mutex::new(Instant::now()) }
    }

    /// Renews them if they mislead MySQL. If that fails, polls are slower but still right.
    pub(super) async fn look_after(&self, on: &Connection) {
        if on.get_database_backend() != DbBackend::MySql || Instant::now() < *self.next_look.lock() {
            return;
        }
        if let Err(error) = self.renew_if_misleading(on).await {
            tracing::debug!(%error, "the statistics of the deliveries could not be renewed");
        }
    }

    async fn renew_if_misleading(&self, on: &Connection) -> Result<(), StoreError> {
        self.rest(LOOK_EVERY);
        let explain = Sql::new(on, "EXPLAIN FORMAT=TRADITIONAL".into()).bracket(queues::all(on, EventStatus::Pending));
        if explain.rows(on).await?.iter().any(Plan::reads_a_backlog) {
            self.rest(REST_AFTER_RENEWAL);
            on.execute_unprepared(RENEWAL).await.map_err(store_error)?;
        }
        Ok(())
    }

    fn rest(&self, time: Duration) {
        *self.next_look.lock() = Instant::now() + time;
    }
}

impl Plan {
    fn reads_a_backlog(&self) -> bool {
        let steps = self.notes.as_deref().is_some_and(|notes| notes.contains("for group-by"));
        !steps && self.rows.is_some_and(|rows| rows > FEW_ROWS)
    }
}
