//! One event, in full.

use bytes::Bytes;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    clock::Timestamp,
    event::{Event, EventStatus},
    receipt::Receipt,
    request::Headers,
};

/// An event with its receipts and attempts.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct EventDetail {
    /// The event.
    #[serde(flatten)]
    pub event: Event,
    /// When it is next handed out, or when its lease ends.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub due_at: Option<Timestamp>,
    /// Whether its body is still stored.
    pub has_body: bool,
    /// The receipt that accepted it and all that name its source and event id, oldest first.
    pub receipts: Vec<Receipt>,
    /// Whether there are too many receipts to give them all; then the accepting one and the newest are given.
    pub more_receipts: bool,
    /// The attempts that have ended, oldest first.
    pub attempt_history: Vec<AttemptRecord>,
}

/// An event, and what only the store knows of it.
#[derive(Debug, Clone)]
pub struct EventState {
    /// The event.
    pub event: Event,
    /// When it is next handed out, or when its lease ends.
    pub due_at: Option<Timestamp>,
    /// Whether its body is still stored.
    pub has_body: bool,
    /// The size of its body and headers when it was stored.
    pub bytes: u64,
}

/// One attempt to hand an event on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[schema(as = Attempt)]
pub struct AttemptRecord {
    /// Its number, from 1.
    pub attempt: u32,
    /// When the event was handed out.
    #[schema(value_type = String, format = DateTime)]
    pub started_at: Timestamp,
    /// When the attempt ended.
    #[schema(value_type = String, format = DateTime)]
    pub finished_at: Timestamp,
    /// How it ended.
    pub result: String,
    /// The consumer's own code for a failure.
    pub code: Option<String>,
    /// Why it failed.
    pub error: Option<String>,
}

/// An event's content.
#[derive(Debug, Clone)]
pub struct EventBody {
    /// The headers that were kept.
    pub headers: Headers,
    /// The bytes as received.
    pub bytes: Bytes,
}

/// Why an event cannot be replayed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    /// It was erased.
    Erased,
    /// Cleanup has deleted its body.
    NoBody,
    /// A consumer holds it.
    Processing,
}

impl EventState {
    /// Why the event cannot be replayed, if it cannot.
    pub fn obstacle(&self) -> Option<Obstacle> {
        if self.event.erased_at.is_some() {
            Some(Obstacle::Erased)
        } else if !self.has_body {
            Some(Obstacle::NoBody)
        } else {
            (self.event.status == EventStatus::Processing).then_some(Obstacle::Processing)
        }
    }
}
