//! Writing receipts.

use async_trait::async_trait;
use hookproof_domain::{
    receipt::{Receipt, WebhookReceiptLogRepository},
    store::StoreError,
};
use sea_orm::Value;

use crate::{
    database::{Writer, bulk},
    entity::receipt::Column,
};

/// The receipt log.
pub struct SqlReceiptLogRepository;

#[async_trait]
impl<Tx: Writer> WebhookReceiptLogRepository<Tx> for SqlReceiptLogRepository {
    async fn append(&self, transaction: &Tx, receipts: &[&Receipt]) -> Result<(), StoreError> {
        bulk::insert(transaction, receipts.iter().copied().map(row).collect(), "").await
    }

    async fn add_counts(&self, transaction: &Tx, receipts: &[&Receipt]) -> Result<(), StoreError> {
        let conflict = bulk::adding(transaction, Column::Count);
        bulk::insert(transaction, receipts.iter().copied().map(row).collect(), &conflict).await
    }
}

fn row(receipt: &Receipt) -> [(Column, Value); 16] {
    let number = |count: u64| i64::try_from(count).unwrap_or(i64::MAX);
    [
        (Column::RequestId, receipt.request_id.to_string().into()),
        (Column::ReceivedAt, receipt.received_at.naive_utc().into()),
        (Column::Source, receipt.source.clone().into()),
        (Column::Tenant, receipt.tenant.clone().into()),
        (Column::Outcome, <&str>::from(receipt.outcome).into()),
        (Column::Count, number(receipt.count).into()),
        (Column::EventId, receipt.event_id.clone().into()),
        (Column::EventType, receipt.event_type.clone().into()),
        (Column::DeliveryId, receipt.delivery_id.clone().into()),
        (Column::KeyId, receipt.key_id.clone().into()),
        (Column::SkewSeconds, receipt.skew_seconds.into()),
        (Column::BodyBytes, receipt.body_bytes.map(number).into()),
        (Column::BodySha256, receipt.body_sha256.clone().into()),
        (Column::ClientIp, receipt.client_ip.map(|address| address.to_string()).into()),
        (Column::TraceId, receipt.trace_id.clone().into()),
        (Column::Detail, receipt.detail.clone().into()),
    ]
}
