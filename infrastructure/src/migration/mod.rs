//! The schema's history, and bringing a database up to it.

mod dialect;
pub(crate) mod first_queue;
mod m0001_first_schema;
mod m0002_second_schema;

use std::time::Duration;

use hookproof_domain::clock::SystemClock;
use sea_orm::{
    ConnectionTrait, DatabaseConnection, DbBackend, DbErr, DynIden,
    sea_query::{IntoIden, Query},
};
use sea_orm_migration::{MigrationTrait, MigratorTrait, SchemaManager};
use tokio::time::{Instant, sleep};

use crate::database::{Database, SetupError, store_error};

/// A host's own migrations keep theirs in `seaql_migrations`.
const TABLE: &str = "webhook_migrations";

const LOOK_EVERY: Duration = Duration::from_millis(200);
/// When a wait is first logged, and how often after that.
const WORTH_SAYING: Duration = Duration::from_secs(1);
const SAY_EVERY: Duration = Duration::from_secs(10);
const LOCK_WAIT_TIMEOUT: &str = "1205";
const MAKE_WAY: Duration = Duration::from_secs(1);

struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![Box::new(m0001_first_schema::Migration), Box::new(m0002_second_schema::Migration)]
    }

    fn migration_table_name() -> DynIden {
        TABLE.into_iden()
    }
}

impl Database {
    /// Applies the migrations that are missing, and returns how many. Instances may call it at the same time.
    ///
    /// With none missing it waits for no lock and runs no DDL, so it works for a user who may not change tables.
    pub async fn migrate(&self) -> Result<usize, SetupError> {
        self.create_file()?;
        self.reach().await?;
        let applied = self.change_schema().await?;
        self.move_first_queue(&SystemClock).await?;
        Ok(applied)
    }

    async fn change_schema(&self) -> Result<usize, SetupError> {
        let turn = async {
            loop {
                let lock = self.try_lock("migrate").await?;
                if lock.is_some() || self.missing_migrations().await? == 0 {
                    return Ok::<_, SetupError>(lock);
                }
                sleep(LOOK_EVERY).await;
            }
        };
        let Some(lock) = saying("waiting for the migration lock, which another process holds", turn).await? else {
            return Ok(0);
        };
        let missing = self.missing_migrations().await?;
        if missing > 0 {
            let apply = self.unsupervised(apply_missing);
            saying("still migrating; a large table takes time, and an open transaction holds it up", apply).await?;
        }
        lock.release().await;
        Ok(missing)
    }

    /// Fails unless the database can be reached and has exactly this release's schema. It changes nothing.
    pub async fn require_schema(&self) -> Result<(), SetupError> {
        self.reach().await?;
        if self.missing_migrations().await? > 0 { Err(SetupError::NotMigrated) } else { Ok(()) }
    }

    pub(crate) async fn missing_migrations(&self) -> Result<usize, SetupError> {
        let mut missing = Migrator::migrations();
        for applied in self.unsupervised(applied_migrations).await? {
            let known = missing.iter().position(|migration| migration.name() == applied);
            missing.remove(known.ok_or(SetupError::Newer(applied))?);
        }
        Ok(missing.len())
    }
}

/// While DDL waits for an open transaction, MySQL makes every other statement on the table wait behind it. So it gives
/// up before a running instance's intake would, and starts again.
async fn apply_missing(connection: &DatabaseConnection) -> Result<(), DbErr> {
    if connection.get_database_backend() == DbBackend::MySql {
        connection.execute_unprepared("SET SESSION lock_wait_timeout = 1").await?;
    }
    loop {
        match Migrator::up(connection, None).await {
            Err(error) if store_error(error.clone()).code.as_deref() == Some(LOCK_WAIT_TIMEOUT) => {
                sleep(MAKE_WAY).await
            }
            result => return result,
        }
    }
}

/// Does the work, and logs the message for as long as it drags on.
async fn saying<T>(message: &str, work: impl Future<Output = T>) -> T {
    let started = Instant::now();
    let mut reminders = tokio::time::interval_at(started + WORTH_SAYING, SAY_EVERY);
    let mut work = std::pin::pin!(work);
    loop {
        tokio::select! {
            result = &mut work => return result,
            _ = reminders.tick() => tracing::warn!(seconds = started.elapsed().as_secs(), "{message}"),
        }
    }
}

async fn applied_migrations(connection: &DatabaseConnection) -> Result<Vec<String>, DbErr> {
    if !SchemaManager::new(connection).has_table(TABLE).await? {
        return Ok(Vec::new());
    }
    let rows = connection.query_all(Query::select().column("version").from(TABLE)).await?;
    rows.iter().map(|row| row.try_get_by_index(0)).collect()
}
