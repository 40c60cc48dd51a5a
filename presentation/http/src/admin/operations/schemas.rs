//! The results, as the OpenAPI document describes them. A test holds them to what the routes really give.
#![expect(dead_code, reason = "only their descriptions are used")]

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use utoipa::ToSchema;

/// Some records, newest first.
#[derive(ToSchema)]
#[schema(as = Page)]
pub(super) struct PageOf<T> {
    items: Vec<T>,
    /// The `cursor` of the next page; null on the last.
    next: Option<String>,
}

/// The record of one request or, in a flood, of `count` requests.
#[derive(ToSchema)]
pub(super) struct Receipt {
    request_id: String,
    received_at: DateTime<Utc>,
    source: String,
    #[schema(example = "SIGNATURE_MISMATCH")]
    outcome: String,
    count: u64,
    /// The sender's id for the event; on a rejection, the id claimed.
    event_id: Option<String>,
    event_type: Option<String>,
    delivery_id: Option<String>,
    /// The name of the secret that matched.
    key_id: Option<String>,
    /// The clock minus the signed time.
    skew_seconds: Option<i64>,
    body_bytes: Option<u64>,
    body_sha256: Option<String>,
    client_ip: Option<String>,
    trace_id: Option<String>,
    /// What was wrong, in words.
    detail: Option<String>,
}

/// How many requests had one source and outcome. Of the other fields it has those that `by` names.
#[derive(ToSchema)]
pub(super) struct StatsRow {
    source: String,
    outcome: String,
    count: u64,
    day: Option<DateTime<Utc>>,
    hour: Option<DateTime<Utc>>,
    minute: Option<DateTime<Utc>>,
    client_ip: Option<String>,
    key_id: Option<String>,
}

/// The likely cause of a rejection.
#[derive(ToSchema)]
pub(super) struct Explanation {
    #[schema(example = "expired_secret")]
    cause: String,
    summary: String,
    advice: String,
}

/// A stored event, without its body.
#[derive(ToSchema)]
pub(in crate::admin) struct StoredEvent {
    /// hookproof's own id, which is also that of the receipt that accepted it.
    id: String,
    source: String,
    /// The sender's signed id or, where there is none, `sha256:` and a digest.
    event_id: String,
    r#type: Option<String>,
    subject: Option<String>,
    /// `pending`, `processing`, `completed` or `dead`.
    status: String,
    attempts: u32,
    received_at: DateTime<Utc>,
    occurred_at: Option<DateTime<Utc>>,
    processed_at: Option<DateTime<Utc>>,
    erased_at: Option<DateTime<Utc>>,
    last_error: Option<String>,
    trace_id: Option<String>,
    /// What the provider's signature does not cover: `type` or `body`.
    unsigned: Vec<String>,
}

/// An event with its receipts and attempts, both oldest first.
#[derive(ToSchema)]
pub(super) struct EventDetail {
    #[serde(flatten)]
    event: StoredEvent,
    /// When it is next handed out, or when its lease ends.
    due_at: Option<DateTime<Utc>>,
    has_body: bool,
    receipts: Vec<Receipt>,
    /// Whether it has over 1,000 receipts; then the accepting one and the newest are given.
    more_receipts: bool,
    attempt_history: Vec<Attempt>,
}

/// One attempt to hand an event on.
#[derive(ToSchema)]
struct Attempt {
    attempt: u32,
    started_at: DateTime<Utc>,
    finished_at: DateTime<Utc>,
    result: String,
    code: Option<String>,
    error: Option<String>,
}

/// Outcomes over time, and how each source is doing.
#[derive(ToSchema)]
pub(super) struct Overview {
    window: String,
    /// The start of the first bucket.
    since: DateTime<Utc>,
    step_seconds: i64,
    buckets: Vec<Bucket>,
    sources: Vec<SourceOverview>,
    last_cleanup: Option<DateTime<Utc>>,
}

/// The requests of one step, by outcome.
#[derive(ToSchema)]
struct Bucket {
    start: DateTime<Utc>,
    counts: BTreeMap<String, u64>,
}

/// A source's requests in the window by outcome, its unfinished events and its latest receipt.
#[derive(ToSchema)]
struct SourceOverview {
    source: String,
    counts: BTreeMap<String, u64>,
    backlog: Backlog,
    last_receipt: Option<Receipt>,
}

/// The events that are not completed.
#[derive(ToSchema)]
struct Backlog {
    pending: u64,
    processing: u64,
    dead: u64,
    oldest_waiting_at: Option<DateTime<Utc>>,
}

/// What became of the kept rejections that were examined.
#[derive(ToSchema)]
pub(super) struct Recovered {
    dry_run: bool,
    examined: u64,
    recovered: u64,
    duplicates: u64,
    /// Well signed, but breaking the scheme's payload rules.
    invalid: u64,
    still_rejected: u64,
}

/// What became of the events that matched.
#[derive(ToSchema)]
pub(super) struct Replayed {
    dry_run: bool,
    matched: u64,
    replayed: u64,
    skipped_erased: u64,
    skipped_no_body: u64,
    skipped_processing: u64,
    /// The ids that selected nothing.
    not_found: Vec<String>,
}

/// What was erased.
#[derive(ToSchema)]
pub(super) struct Erased {
    dry_run: bool,
    matched: u64,
    erased: u64,
    already_erased: u64,
    kept_rejections: u64,
    /// The ids that selected nothing.
    not_found: Vec<String>,
}
