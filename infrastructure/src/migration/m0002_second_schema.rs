//! The second schema. It only adds, so instances of the first release keep working while it is applied.

use async_trait::async_trait;
use sea_orm::DbErr;
use sea_orm_migration::{MigrationName, MigrationTrait, SchemaManager};

use super::dialect::{
    ColumnShape,
    Fill::Null,
    Kind::{Blob, Text},
    add_columns,
};

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "m0002_second_schema"
    }
}

#[async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        add_columns(manager, "webhook_event_bodies", CONTEXT).await
    }
}

/// What consumers get beside an event's headers and bytes.
const CONTEXT: &[ColumnShape] = &[("query", Blob, Null), ("key_id", Text(255), Null), ("delivery_id", Text(255), Null)];
