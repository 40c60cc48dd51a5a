//! The schema's history, and bringing a database up to it.

mod dialect;
mod m0001_first_schema;
mod m0002_second_schema;

use std::time::Duration;

use sea_orm::{
    ConnectionTrait, DatabaseConnection, DbErr, DynIden,
    sea_query::{IntoIden, Query},
};
use sea_orm_migration::{MigrationTrait, MigratorTrait, SchemaManager};

use crate::database::{Database, SetupError, store_error};

/// A host's own migrations keep theirs in `seaql_migrations`.
const TABLE: &str = "webhook_migrations";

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
    /// With none missing it runs no DDL, so it works for a user who may not change tables.
    pub async fn migrate(&self) -> Result<usize, SetupError> {
        self.create_file()?;
        let lock = loop {
            match self.try_lock("migrate").await? {
                Some(lock) => break lock,
                None => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        };
        let missing = self.missing_migrations().await?;
        if missing > 0 {
            self.unsupervised(async |connection| Migrator::up(connection, None).await).await.map_err(store_error)?;
        }
        lock.release().await;
        Ok(missing)
    }

    /// Fails unless the database can be reached and has exactly this release's schema. It changes nothing.
    pub async fn require_schema(&self) -> Result<(), SetupError> {
        self.reach().await?;
        if self.missing_migrations().await? > 0 { Err(SetupError::NotMigrated) } else { Ok(()) }
    }

    async fn missing_migrations(&self) -> Result<usize, SetupError> {
        let mut missing = Migrator::migrations();
        for applied in self.unsupervised(applied_migrations).await.map_err(store_error)? {
            let known = missing.iter().position(|migration| migration.name() == applied);
            missing.remove(known.ok_or(SetupError::Newer(applied))?);
        }
        Ok(missing.len())
    }
}

async fn applied_migrations(connection: &DatabaseConnection) -> Result<Vec<String>, DbErr> {
    if !SchemaManager::new(connection).has_table(TABLE).await? {
        return Ok(Vec::new());
    }
    let rows = connection.query_all(Query::select().column("version").from(TABLE)).await?;
    rows.iter().map(|row| row.try_get_by_index(0)).collect()
}
