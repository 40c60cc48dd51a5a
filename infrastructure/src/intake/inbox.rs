//! Storing accepted events.

use async_trait::async_trait;
use hookproof_domain::{
    event::{Inbox, NewEvent},
    store::StoreError,
};
use sea_orm::Value;

use crate::{
    database::{Transaction, bulk},
    entity::{body, event, headers},
};

/// Stores each event as a narrow queue row and, apart from it, its bytes.
pub struct SqlInbox;

#[async_trait]
impl Inbox<Transaction> for SqlInbox {
    async fn store(&self, transaction: &Transaction, events: &[NewEvent<'_>]) -> Result<(), StoreError> {
        bulk::insert(transaction, events.iter().map(event_row).collect(), "").await?;
        bulk::insert(transaction, events.iter().map(body_row).collect(), "").await?;
        Ok(())
    }
}

fn event_row(new: &NewEvent<'_>) -> [(event::Column, Value); 15] {
    use event::Column;
    let (event, webhook) = (new.to_event(), new.webhook);
    let unsigned: Vec<&str> = event.unsigned.iter().map(Into::into).collect();
    [
        (Column::Id, event.id.as_bytes()[..].into()),
        (Column::Source, event.source.into()),
        (Column::EventId, event.event_id.into()),
        (Column::EventType, event.event_type.into()),
        (Column::Subject, event.subject.into()),
        (Column::TraceId, event.trace_id.into()),
        (Column::UnsignedParts, (!unsigned.is_empty()).then(|| unsigned.join(",")).into()),
        (Column::Identity, webhook.identity_expires().then(|| webhook.identity().as_bytes().to_vec()).into()),
        (Column::Bytes, (webhook.content().bytes() as i64).into()),
        (Column::ReceivedAt, event.received_at.naive_utc().into()),
        (Column::OccurredAt, event.occurred_at.map(|at| at.naive_utc()).into()),
        (Column::Status, <&str>::from(event.status).into()),
        (Column::DueAt, event.processed_at.is_none().then(|| event.received_at.naive_utc()).into()),
        (Column::Attempts, event.attempts.cast_signed().into()),
        (Column::ProcessedAt, event.processed_at.map(|at| at.naive_utc()).into()),
    ]
}

fn body_row(new: &NewEvent<'_>) -> [(body::Column, Value); 6] {
    use body::Column;
    let content = new.webhook.content();
    [
        (Column::Id, new.id.as_bytes()[..].into()),
        (Column::Headers, headers::encode(&content.headers).into()),
        (Column::Body, content.body.to_vec().into()),
        (Column::Query, (!content.query.is_empty()).then(|| content.query.as_bytes().to_vec()).into()),
        (Column::KeyId, content.key_id.clone().into()),
        (Column::DeliveryId, content.delivery_id.clone().into()),
    ]
}
