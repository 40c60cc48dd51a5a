//! The receipt log. Operators query it directly, so its ids and outcomes are text.

use hookproof_domain::{receipt::Receipt, store::StoreError};
use sea_orm::entity::prelude::*;

use super::unreadable;

#[derive(Debug, Clone, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "webhook_receipt_logs")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub request_id: String,
    pub received_at: DateTime,
    pub source: String,
    pub outcome: String,
    pub count: i64,
    pub event_id: Option<String>,
    pub event_type: Option<String>,
    pub delivery_id: Option<String>,
    pub key_id: Option<String>,
    pub skew_seconds: Option<i64>,
    pub body_bytes: Option<i64>,
    pub body_sha256: Option<String>,
    pub client_ip: Option<String>,
    pub trace_id: Option<String>,
    pub detail: Option<String>,
    pub tenant: Option<String>,
}

#[derive(Debug, Clone, Copy, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}

impl TryFrom<Model> for Receipt {
    type Error = StoreError;

    fn try_from(row: Model) -> Result<Self, StoreError> {
        Ok(Self {
            request_id: row.request_id.parse().map_err(unreadable("request_id"))?,
            received_at: row.received_at.and_utc(),
            source: row.source,
            tenant: row.tenant,
            outcome: row.outcome.parse().map_err(unreadable("outcome"))?,
            count: row.count.unsigned_abs(),
            event_id: row.event_id,
            event_type: row.event_type,
            delivery_id: row.delivery_id,
            key_id: row.key_id,
            skew_seconds: row.skew_seconds,
            body_bytes: row.body_bytes.map(i64::unsigned_abs),
            body_sha256: row.body_sha256,
            client_ip: row.client_ip.map(|text| text.parse()).transpose().map_err(unreadable("client_ip"))?,
            trace_id: row.trace_id,
            detail: row.detail,
        })
    }
}
