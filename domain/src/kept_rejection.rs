//! Requests that failed the signature check, kept so that a wrong secret loses no event.

use async_trait::async_trait;
use chrono::TimeDelta;

use crate::{clock::Timestamp, id::Id, request::WebhookRequest, source::SourceName, store::StoreError};

/// How long a rejection is kept.
pub const KEPT_FOR: TimeDelta = TimeDelta::hours(72);
/// The most room that one source's kept rejections take. Past it, new ones are not kept.
pub const KEPT_BYTES_PER_SOURCE: u64 = 256 << 20;

/// A request that failed at step 3. It serves `explain` and `recover`, and is never shown.
#[derive(Debug, Clone)]
pub struct KeptRejection {
    /// The id that the sender was given.
    pub request_id: Id,
    /// The source that it was sent to.
    pub source: SourceName,
    /// When it arrived.
    pub received_at: Timestamp,
    /// Its body, and the headers that the scheme reads.
    pub request: WebhookRequest,
}

/// Keeps rejections apart from the receipts.
#[async_trait]
pub trait RejectionKeeper<Tx>: Send + Sync {
    /// Stores those that fit within [`KEPT_BYTES_PER_SOURCE`], counted over all instances.
    async fn keep(&self, transaction: &Tx, rejections: &[&KeptRejection]) -> Result<(), StoreError>;
}
