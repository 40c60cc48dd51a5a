//! Requests that failed the signature check.

use hookproof_domain::{id::Id, kept_rejection::KeptRejection, request::WebhookRequest, store::StoreError};
use sea_orm::entity::prelude::*;

use super::{headers, unreadable};

#[derive(Debug, Clone, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "webhook_kept_rejections")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Vec<u8>,
    pub source: String,
    pub received_at: DateTime,
    /// What the row adds to its source's total. Whoever deletes the row subtracts it.
    pub bytes: i64,
    pub method: String,
    pub query: String,
    pub headers: Vec<u8>,
    pub body: Vec<u8>,
}

#[derive(Debug, Clone, Copy, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}

impl TryFrom<Model> for KeptRejection {
    type Error = StoreError;

    fn try_from(row: Model) -> Result<Self, StoreError> {
        let request = WebhookRequest::new(headers::decode(&row.headers), row.body);
        Ok(Self {
            request_id: Id::from_slice(&row.id).map_err(unreadable("id"))?,
            source: row.source.parse().map_err(unreadable("source"))?,
            received_at: row.received_at.and_utc(),
            request: request.with_method(row.method).with_query(row.query),
        })
    }
}
