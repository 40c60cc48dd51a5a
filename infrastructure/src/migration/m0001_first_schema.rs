//! The first schema. Once released it never changes: a later migration alters it instead.
//!
//! Every index costs intake time. Ids sort by time and every index ends in the primary key, so no table needs a time
//! index and each lists its matches newest first.

use async_trait::async_trait;
use sea_orm::DbErr;
use sea_orm_migration::{MigrationName, MigrationTrait, SchemaManager};

use super::dialect::{
    Fill::{Null, Number, Required},
    Kind::{BigInt, Blob, Bytes, Fixed, Int, LongText, Text, Time},
    TableShape,
};

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "m0001_first_schema"
    }
}

#[async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        for table in TABLES {
            table.create(manager).await?;
        }
        Ok(())
    }
}

const TABLES: &[TableShape] = &[
    TableShape {
        name: "webhook_request_nonces",
        key: &["source", "nonce"],
        columns: &[
            ("source", Text(64), Required),
            ("nonce", Bytes(255), Required),
            ("received_at", Time, Required),
            ("claim", BigInt, Number(0)),
            ("collisions", BigInt, Number(0)),
        ],
        indexes: &[],
    },
    TableShape {
        name: "webhook_event_identities",
        key: &["identity"],
        columns: &[("identity", Fixed(32), Required), ("claim", BigInt, Number(0)), ("collisions", BigInt, Number(0))],
        indexes: &[],
    },
    TableShape {
        name: "webhook_events",
        key: &["id"],
        columns: &[
            ("id", Fixed(16), Required),
            ("source", Text(64), Required),
            ("event_id", Text(2048), Required),
            ("event_type", Text(255), Null),
            ("subject", Text(255), Null),
            ("trace_id", Text(255), Null),
            ("unsigned_parts", Text(32), Null),
            ("identity", Fixed(32), Null),
            ("bytes", BigInt, Number(0)),
            ("received_at", Time, Required),
            ("occurred_at", Time, Null),
            ("status", Text(16), Required),
            ("due_at", Time, Null),
            ("lease", BigInt, Null),
            ("attempts", Int, Number(0)),
            ("attempts_forgiven", Int, Number(0)),
            ("processed_at", Time, Null),
            ("erased_at", Time, Null),
            ("last_error", Text(512), Null),
        ],
        indexes: &[&["status", "source", "due_at"]],
    },
    TableShape {
        name: "webhook_event_bodies",
        key: &["id"],
        columns: &[("id", Fixed(16), Required), ("headers", Blob, Required), ("body", Blob, Required)],
        indexes: &[],
    },
    TableShape {
        name: "webhook_event_attempts",
        key: &["id", "attempt"],
        columns: &[
            ("id", Fixed(16), Required),
            ("attempt", Int, Required),
            ("started_at", Time, Required),
            ("finished_at", Time, Required),
            ("result", Text(16), Required),
            ("code", Text(64), Null),
            ("error", Text(512), Null),
        ],
        indexes: &[],
    },
    TableShape {
        name: "webhook_receipt_logs",
        key: &["request_id"],
        columns: &[
            ("request_id", Text(36), Required),
            ("received_at", Time, Required),
            ("source", Text(64), Required),
            ("outcome", Text(32), Required),
            ("count", BigInt, Number(1)),
            ("event_id", Text(2048), Null),
            ("event_type", Text(255), Null),
            ("delivery_id", Text(255), Null),
            ("key_id", Text(255), Null),
            ("skew_seconds", BigInt, Null),
            ("body_bytes", BigInt, Null),
            ("body_sha256", Text(64), Null),
            ("client_ip", Text(45), Null),
            ("trace_id", Text(255), Null),
            ("detail", Text(512), Null),
        ],
        indexes: &[&["source", "outcome"], &["outcome"], &["event_id"], &["delivery_id"], &["trace_id"]],
    },
    TableShape {
        name: "webhook_receipt_tallies",
        key: &["minute", "source", "outcome"],
        columns: &[
            ("minute", Time, Required),
            ("source", Text(64), Required),
            ("outcome", Text(32), Required),
            ("count", BigInt, Required),
        ],
        indexes: &[],
    },
    TableShape {
        name: "webhook_kept_rejections",
        key: &["id"],
        columns: &[
            ("id", Fixed(16), Required),
            ("source", Text(64), Required),
            ("received_at", Time, Required),
            ("bytes", BigInt, Required),
            ("method", Text(16), Required),
            ("query", LongText, Required),
            ("headers", Blob, Required),
            ("body", Blob, Required),
        ],
        indexes: &[],
    },
    TableShape {
        name: "webhook_kept_totals",
        key: &["source"],
        columns: &[("source", Text(64), Required), ("bytes", BigInt, Required)],
        indexes: &[],
    },
    TableShape {
        name: "webhook_markers",
        key: &["name"],
        columns: &[("name", Text(32), Required), ("at", Time, Required)],
        indexes: &[],
    },
];
