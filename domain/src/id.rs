//! hookproof's own ids.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::{Builder, Uuid};

use crate::clock::Timestamp;

/// The id of a receipt or an event: a version 7 UUID.
///
/// Ids sort by time, as bytes and as text, so a primary key doubles as the time index. An event has the id of the
/// receipt that accepted it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(transparent)]
pub struct Id(Uuid);

/// Text that is not an [`Id`].
#[derive(Debug, thiserror::Error)]
#[error("not one of hookproof's ids, which look like 01932f4e-7b1a-7c3d-9e2f-4a5b6c7d8e9f")]
pub struct InvalidId;

impl Id {
    /// A new random id for this time.
    pub fn new(at: Timestamp) -> Self {
        Self::from_parts(at, rand::random())
    }

    /// The lowest id of this microsecond: earlier ids sort below it, and no later one does.
    pub fn first_at(at: Timestamp) -> Self {
        Self::from_parts(at, [0; 8])
    }

    /// The id of this time and tail.
    pub fn from_parts(at: Timestamp, tail: [u8; 8]) -> Self {
        let micros = u64::try_from(at.timestamp_micros()).unwrap_or(0);
        let mut rest = [0; 10];
        // The twelve bits after the version hold the microsecond (RFC 9562, section 6.2).
        rest[..2].copy_from_slice(&((micros % 1000) as u16).to_be_bytes());
        rest[2..].copy_from_slice(&tail);
        Self(Builder::from_unix_timestamp_millis(micros / 1000, &rest).into_uuid())
    }

    /// The id with these sixteen bytes.
    pub fn from_slice(bytes: &[u8]) -> Result<Self, InvalidId> {
        Uuid::from_slice(bytes).map(Self).map_err(|_| InvalidId)
    }

    /// The sixteen bytes.
    pub fn as_bytes(&self) -> &[u8; 16] {
        self.0.as_bytes()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl FromStr for Id {
    type Err = InvalidId;

    fn from_str(text: &str) -> Result<Self, InvalidId> {
        text.trim().parse().map(Self).map_err(|_| InvalidId)
    }
}

#[cfg(test)]
mod tests {
    use chrono::{DateTime, TimeDelta};

    use super::*;

    #[test]
    fn ids_sort_by_microsecond_as_bytes_and_as_text() {
        let start = DateTime::from_timestamp(1_800_000_000, 0).unwrap();
        for step in 0..2100 {
            let at = start + TimeDelta::microseconds(step);
            let ids = [Id::first_at(at), Id::new(at), Id::first_at(at + TimeDelta::microseconds(1))];
            assert!(ids[0] <= ids[1] && ids[1] < ids[2]);
            assert!(ids.map(|id| id.to_string()).is_sorted());
        }
    }
}
