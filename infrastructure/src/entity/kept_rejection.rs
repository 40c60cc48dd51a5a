//! Refused requests that are kept.

use std::net::IpAddr;

use hookproof_domain::{id::Id, kept_rejection::KeptRejection, request::WebhookRequest, store::StoreError};
use sea_orm::entity::prelude::*;

use super::{headers, unreadable};

#[derive(Debug, Clone, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "webhook_kept_rejections")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Vec<u8>,
    /// Its room: the source, or `(unknown)`.
    pub source: String,
    pub received_at: DateTime,
    /// What it takes of its room.
    pub bytes: i64,
    pub method: String,
    pub query: String,
    pub headers: Vec<u8>,
    pub body: Vec<u8>,
    /// In the room `(unknown)`, the name or path that it was sent to.
    pub sent_to: Option<String>,
    pub client_ip: Option<String>,
    pub digests: Option<Vec<u8>>,
    pub tenant: Option<String>,
    /// 1 if the tenant existed; else NULL.
    pub known: Option<i32>,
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
            was_unknown: row.sent_to.is_some(),
            sent_to: row.sent_to.unwrap_or(row.source),
            tenant: row.tenant,
            was_tenant_known: row.known.is_some(),
            received_at: row.received_at.and_utc(),
            client_ip: address(row.client_ip)?,
            request: request.with_method(row.method).with_query(row.query),
            digests: headers::decode(&row.digests.unwrap_or_default()),
        })
    }
}

pub fn row(kept: &KeptRejection) -> [(Column, Value); 13] {
    let digests = Some(headers::encode(&kept.digests)).filter(|digests| !digests.is_empty());
    [
        (Column::Id, kept.request_id.as_bytes()[..].into()),
        (Column::Source, kept.room().into()),
        (Column::ReceivedAt, kept.received_at.naive_utc().into()),
        (Column::Bytes, kept.footprint().bytes.cast_signed().into()),
        (Column::Method, kept.request.method().into()),
        (Column::Query, kept.request.query().into()),
        (Column::Headers, headers::encode(kept.request.headers()).into()),
        (Column::Body, kept.request.body().to_vec().into()),
        (Column::SentTo, kept.was_unknown.then(|| kept.sent_to.clone()).into()),
        (Column::ClientIp, kept.client_ip.map(|address| address.to_string()).into()),
        (Column::Digests, digests.into()),
        (Column::Tenant, kept.tenant.clone().into()),
        (Column::Known, kept.was_tenant_known.then_some(1_i32).into()),
    ]
}

pub fn address(stored: Option<String>) -> Result<Option<IpAddr>, StoreError> {
    stored.map(|text| text.parse()).transpose().map_err(unreadable("client_ip"))
}
