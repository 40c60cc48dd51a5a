//! The backend's own migrations. Their history is in `seaql_migrations`, which hookproof leaves alone.

use sea_orm::Schema;
use sea_orm_migration::prelude::*;

use crate::contact_event;

pub struct Migrator;

struct CreateContactEvents;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![Box::new(CreateContactEvents)]
    }
}

impl MigrationName for CreateContactEvents {
    fn name(&self) -> &str {
        "create_contact_events"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for CreateContactEvents {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let mut table = Schema::new(manager.get_database_backend()).create_table_from_entity(contact_event::Entity);
        manager.create_table(table.if_not_exists().take()).await
    }
}
