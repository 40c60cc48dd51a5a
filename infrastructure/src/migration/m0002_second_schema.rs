//! The second schema. It only adds, so instances of the first release keep working while it is applied.

use async_trait::async_trait;
use sea_orm::DbErr;
use sea_orm_migration::{MigrationName, MigrationTrait, SchemaManager};

use super::dialect::{
    ColumnShape,
    Fill::Null,
    Kind::{Blob, Text},
    add_columns, add_index,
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
        add_columns(manager, "webhook_event_bodies", CONTEXT).await?;
        // `webhook_kept_totals` is no longer used, but instances of the first release still write to it.
        add_columns(manager, "webhook_kept_rejections", KEPT).await?;
        add_index(manager, "webhook_kept_rejections", &["source", "id", "client_ip", "bytes"]).await
    }
}

/// What consumers get beside an event's headers and bytes.
const CONTEXT: &[ColumnShape] = &[("query", Blob, Null), ("key_id", Text(255), Null), ("delivery_id", Text(255), Null)];

/// Where a kept rejection was sent, whose share of the room it counts to, and what stands for its credentials.
const KEPT: &[ColumnShape] = &[("sent_to", Text(64), Null), ("client_ip", Text(45), Null), ("digests", Blob, Null)];
