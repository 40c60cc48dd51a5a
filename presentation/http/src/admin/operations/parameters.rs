//! The filters, as the OpenAPI document describes them. A test holds them to what the routes really take.
#![expect(dead_code, reason = "only their descriptions are used")]

use utoipa::{IntoParams, ToSchema};

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ReceiptFilter {
    /// The source in the request's path; `(unknown)` stands for all that were not configured.
    source: Option<String>,
    /// Outcomes such as `SIGNATURE_MISMATCH`, with commas; `rejected` stands for every failure.
    outcome: Option<String>,
    /// The sender's id for the event.
    event_id: Option<String>,
    /// The sender's id for the delivery.
    delivery_id: Option<String>,
    /// The sender's trace id.
    trace_id: Option<String>,
}

#[derive(IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub(super) struct EventFilter {
    /// The source.
    #[schema(nullable = false)]
    source: Option<String>,
    /// `pending`, `processing`, `completed` or `dead`, with commas.
    #[schema(nullable = false)]
    status: Option<String>,
    /// The event's type.
    #[schema(nullable = false)]
    r#type: Option<String>,
    /// The sender's id for the event.
    #[schema(nullable = false)]
    event_id: Option<String>,
    /// Whom or what the event is about.
    #[schema(nullable = false)]
    subject: Option<String>,
}

#[derive(IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub(super) struct Period {
    /// From this time on: an age such as `15m` or `7d`, a date, or RFC 3339.
    #[schema(nullable = false)]
    since: Option<String>,
    /// Before this time. A date stands for the start of its day, in UTC.
    #[schema(nullable = false)]
    until: Option<String>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Paging {
    /// The most records on the page.
    #[param(minimum = 1, maximum = 1000, default = 50)]
    limit: Option<u32>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

/// Events named by ids, by filters or by both; then they must meet both.
#[derive(ToSchema)]
pub(super) struct Selection {
    /// hookproof's own ids.
    #[schema(nullable = false, min_items = 1)]
    id: Option<Vec<String>>,
    #[serde(flatten)]
    filter: EventFilter,
    #[serde(flatten)]
    period: Period,
    /// Report what would happen, and change nothing.
    #[schema(nullable = false)]
    dry_run: Option<bool>,
}

/// What to erase.
#[derive(ToSchema)]
pub(super) struct Erasure {
    #[serde(flatten)]
    selection: Selection,
    /// A text in the body, in exactly this letter case. It is also found where JSON or a form has escaped it.
    #[schema(nullable = false)]
    body_contains: Option<String>,
}

/// Which kept rejections to examine again.
#[derive(ToSchema)]
pub(super) struct Recovery {
    /// The source that verifies the requests and gets their events.
    source: String,
    /// The wrong name or path that they were sent to, as their receipts' `source` shows it. By default the source.
    #[schema(nullable = false)]
    sent_to: Option<String>,
    /// How far the server's clock was ahead when they came: `600` (seconds) or `10m`, or `-10m` if it was behind. At
    /// most a day.
    #[schema(nullable = false)]
    clock_offset: Option<String>,
    #[serde(flatten)]
    period: Period,
    /// Report what would happen, and change nothing.
    #[schema(nullable = false)]
    dry_run: Option<bool>,
}
