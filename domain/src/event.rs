//! Events: accepted webhooks, each stored once.

use async_trait::async_trait;
use serde::Serialize;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::{clock::Timestamp, id::Id, store::StoreError, verification::VerifiedWebhook};

/// A stored event, without its body.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Event {
    /// hookproof's id, which is also that of the receipt that accepted the event.
    pub id: Id,
    /// The source that sent it.
    pub source: String,
    /// The sender's signed id or, where there is none, `sha256:` and the digest that identifies the event.
    pub event_id: String,
    /// The event's type.
    #[serde(rename = "type")]
    pub event_type: Option<String>,
    /// Whom or what the event is about.
    pub subject: Option<String>,
    /// How far it has got.
    pub status: EventStatus,
    /// How often it has been handed out.
    pub attempts: u32,
    /// When it was accepted.
    pub received_at: Timestamp,
    /// When it happened, by the sender's account.
    pub occurred_at: Option<Timestamp>,
    /// When it was completed.
    pub processed_at: Option<Timestamp>,
    /// When its content was erased.
    pub erased_at: Option<Timestamp>,
    /// Why the latest failed attempt failed.
    pub last_error: Option<String>,
    /// The sender's trace id.
    pub trace_id: Option<String>,
    /// What the provider's signature does not cover.
    pub unsigned: Vec<UnsignedPart>,
}

/// How far an event has got.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum EventStatus {
    /// Waiting for its first or next attempt.
    Pending,
    /// Leased to a consumer.
    Processing,
    /// Handled.
    Completed,
    /// Given up on, until an operator replays it.
    Dead,
}

/// A part of an event that anyone who captured the request could have changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum UnsignedPart {
    /// The delivery id that tells the event from others with the same bytes.
    Id,
    /// The event's type.
    Type,
    /// The whole body.
    Body,
}

/// An event about to be stored. Only verification can make the webhook in it.
#[derive(Debug, Clone, Copy)]
pub struct NewEvent<'a> {
    /// The id of the receipt that accepts it.
    pub id: Id,
    /// When it was accepted.
    pub received_at: Timestamp,
    /// When an inline handler completed it; `None` queues it.
    pub processed_at: Option<Timestamp>,
    /// What was verified.
    pub webhook: &'a VerifiedWebhook,
}

/// Where accepted events are stored.
#[async_trait]
pub trait Inbox<Tx>: Send + Sync {
    /// Stores events whose identities this transaction has claimed, with their exact bytes.
    async fn store(&self, transaction: &Tx, events: &[NewEvent<'_>]) -> Result<(), StoreError>;
}

impl NewEvent<'_> {
    /// The event as it reads once stored.
    pub fn to_event(self) -> Event {
        let summary = self.webhook.summary();
        Event {
            id: self.id,
            source: self.webhook.source().to_string(),
            event_id: summary.event_id.clone(),
            event_type: summary.event_type.clone(),
            subject: summary.subject.clone(),
            status: if self.processed_at.is_some() { EventStatus::Completed } else { EventStatus::Pending },
            attempts: self.processed_at.is_some().into(),
            received_at: self.received_at,
            occurred_at: summary.occurred_at,
            processed_at: self.processed_at,
            erased_at: None,
            last_error: None,
            trace_id: summary.trace_id.clone(),
            unsigned: summary.unsigned.clone(),
        }
    }
}
