//! Events: accepted webhooks, each stored once.

use serde::Serialize;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};
use utoipa::ToSchema;

use crate::{clock::Timestamp, id::Id};

/// A stored event, without its body.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[schema(as = StoredEvent)]
pub struct Event {
    /// hookproof's id, which is also that of the receipt that accepted the event.
    pub id: Id,
    /// The source that sent it.
    pub source: String,
    /// The sender's signed id or, where there is none, `sha256:` and the digits that stand for one.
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
    #[schema(value_type = String, format = DateTime)]
    pub received_at: Timestamp,
    /// When it happened, by the sender's account.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub occurred_at: Option<Timestamp>,
    /// When it was completed.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub processed_at: Option<Timestamp>,
    /// When its content was erased.
    #[schema(value_type = Option<String>, format = DateTime)]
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
    ToSchema,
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display, EnumString, IntoStaticStr, ToSchema)]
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
