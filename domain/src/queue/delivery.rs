//! An event with its bytes, as a consumer gets it.

use std::{fmt, ops::Deref};

use bytes::Bytes;
use serde::Deserialize;

use crate::{event::Event, request::Headers, verification::without_mark};

/// An event with the bytes that were verified. It derefs to its [`Event`]; `Debug` shows no body.
#[derive(Clone)]
pub struct Delivery {
    event: Event,
    headers: Headers,
    body: Bytes,
}

impl Delivery {
    /// Puts the parts together.
    pub fn new(event: Event, headers: Headers, body: Bytes) -> Self {
        Self { event, headers, body }
    }

    /// The request's headers, without signatures and credentials. Most schemes do not sign them.
    pub fn headers(&self) -> &Headers {
        &self.headers
    }

    /// The body, exactly as it was received.
    pub fn body(&self) -> &Bytes {
        &self.body
    }

    /// The body read as JSON, after any byte order mark.
    pub fn json<'a, T: Deserialize<'a>>(&'a self) -> serde_json::Result<T> {
        serde_json::from_slice(without_mark(&self.body))
    }
}

impl Deref for Delivery {
    type Target = Event;

    fn deref(&self) -> &Event {
        &self.event
    }
}

impl fmt::Debug for Delivery {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = formatter.debug_struct("Delivery");
        shown.field("event", &self.event).field("body_bytes", &self.body.len()).finish_non_exhaustive()
    }
}
