//! Storing accepted events.

use async_trait::async_trait;
use hookproof_domain::{
    clock::Timestamp,
    event::EventStatus,
    inbox::{Handling, Inbox},
    queue::Delivery,
    receipt::Outcome,
    service::Admitted,
    store::StoreError,
};
use sea_orm::Value;

use crate::{
    database::{
        Writer, bulk,
        sql::{BODIES, EVENTS, Index, RECEIPTS, text_id, time},
        store_error,
    },
    entity::{body, event, headers},
};

/// Stores each event as a narrow queue row and, apart from it, its bytes.
pub struct SqlInbox;

#[async_trait]
impl<Tx: Writer> Inbox<Tx> for SqlInbox {
    async fn store(&self, transaction: &Tx, events: &[Admitted], handling: Handling) -> Result<(), StoreError> {
        bulk::insert(transaction, events.iter().map(|new| event_row(new, handling)).collect(), "").await?;
        bulk::insert(transaction, events.iter().map(body_row).collect(), "").await
    }

    async fn take_pending(
        &self,
        transaction: &Tx,
        source: &str,
        event_id: &str,
        now: Timestamp,
    ) -> Result<Option<Delivery>, StoreError> {
        // An event has the id of its `OK` receipt, and only receipts have an index on the sender's id.
        let accepted = (RECEIPTS.select(transaction, RECEIPTS.key, Index::On("event_id")))
            .and("event_id =", Some(event_id))
            .and("source =", Some(source))
            .and("outcome =", Some(<&str>::from(Outcome::Ok)));
        for row in transaction.read(accepted.into()).await? {
            let id = text_id(row.try_get_by_index::<String>(0).map_err(store_error)?)?;
            let changes = "status = ?, processed_at = ?, due_at = NULL, attempts = attempts + 1";
            let values = vec![<&str>::from(EventStatus::Completed).into(), time(now)];
            let complete = (EVENTS.update(transaction, changes, values))
                .and("id =", Some(&id.as_bytes()[..]))
                .and("status =", Some(<&str>::from(EventStatus::Pending)));
            if complete.execute(transaction).await? == 0 {
                continue;
            }
            let event = EVENTS.rows::<event::Model>(transaction, "*", &[id], |query| query).await?.pop();
            let body = BODIES.rows::<body::Model>(transaction, "*", &[id], |query| query).await?.pop();
            if let Some((event, body)) = event.zip(body) {
                return Ok(Some(Delivery::new(event.try_into()?, body.into())));
            }
        }
        Ok(None)
    }
}

fn event_row(new: &Admitted, handling: Handling) -> [(event::Column, Value); 15] {
    use event::Column;
    let event = handling.event(new);
    let unsigned: Vec<&str> = event.unsigned.iter().map(Into::into).collect();
    [
        (Column::Id, event.id.as_bytes()[..].into()),
        (Column::Source, event.source.into()),
        (Column::EventId, event.event_id.into()),
        (Column::EventType, event.event_type.into()),
        (Column::Subject, event.subject.into()),
        (Column::TraceId, event.trace_id.into()),
        (Column::UnsignedParts, (!unsigned.is_empty()).then(|| unsigned.join(",")).into()),
        (Column::Identity, new.identity_expires().then(|| new.identity().as_bytes().to_vec()).into()),
        (Column::Bytes, (new.content().bytes() as i64).into()),
        (Column::ReceivedAt, event.received_at.naive_utc().into()),
        (Column::OccurredAt, event.occurred_at.map(|at| at.naive_utc()).into()),
        (Column::Status, <&str>::from(event.status).into()),
        (Column::DueAt, event.processed_at.is_none().then(|| event.received_at.naive_utc()).into()),
        (Column::Attempts, event.attempts.cast_signed().into()),
        (Column::ProcessedAt, event.processed_at.map(|at| at.naive_utc()).into()),
    ]
}

fn body_row(new: &Admitted) -> [(body::Column, Value); 6] {
    use body::Column;
    let content = new.content();
    [
        (Column::Id, new.id().as_bytes()[..].into()),
        (Column::Headers, headers::encode(&content.headers).into()),
        (Column::Body, content.body.to_vec().into()),
        (Column::Query, (!content.query.is_empty()).then(|| content.query.as_bytes().to_vec()).into()),
        (Column::KeyId, content.key_id.clone().into()),
        (Column::DeliveryId, content.delivery_id.clone().into()),
    ]
}
