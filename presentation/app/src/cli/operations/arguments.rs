//! The arguments that several commands share. Filters stay text here, and are read where the API's are.

use std::num::NonZeroUsize;

use hookproof_domain::{history::Paging, id::Id};
use serde::Serialize;
use serde_json::Value;

use crate::cli::output::Format;

#[derive(Debug, clap::Args, Serialize)]
#[command(next_help_heading = "Filters")]
pub struct ReceiptFilters {
    /// The source in the request's path
    #[arg(long, value_name = "NAME")]
    pub source: Option<String>,
    /// Outcomes such as OK or SIGNATURE_MISMATCH, with commas between; `rejected` stands for every failure
    #[arg(long)]
    outcome: Vec<String>,
    /// The sender's id for the event
    #[arg(long, value_name = "TEXT")]
    event_id: Option<String>,
    /// The sender's id for the delivery
    #[arg(long, value_name = "TEXT")]
    delivery_id: Option<String>,
    /// The sender's trace id
    #[arg(long, value_name = "TEXT")]
    trace_id: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    times: Times,
}

#[derive(Debug, clap::Args, Serialize)]
#[command(next_help_heading = "Filters")]
pub struct EventFilters {
    /// The source that sent the event
    #[arg(long, value_name = "NAME")]
    pub source: Option<String>,
    /// pending, processing, completed or dead, with commas between
    #[arg(long)]
    status: Vec<String>,
    /// The event's type
    #[arg(long, value_name = "TEXT")]
    r#type: Option<String>,
    /// The sender's id for the event
    #[arg(long, value_name = "TEXT")]
    event_id: Option<String>,
    /// Whom or what the event is about
    #[arg(long, value_name = "TEXT")]
    subject: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    times: Times,
}

#[derive(Debug, clap::Args, Serialize)]
pub struct Times {
    /// From this time on: an age such as 15m or 7d, a date, or RFC 3339; UTC unless it names a zone
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Before this time; a date stands for the start of its day
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
}

#[derive(Debug, clap::Args)]
pub struct Listing {
    /// How to print the list
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Table)]
    pub format: Format,
    /// The most rows to print [default: 50 receipts or events; every total]
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroUsize>,
    /// Print every row, in constant memory
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

#[derive(Debug, clap::Args)]
pub struct One {
    /// hookproof's own id, as the list shows it
    #[arg(value_parser = id)]
    pub id: Id,
    /// How to print it
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Table)]
    pub format: Format,
}

#[derive(Debug, clap::Args)]
pub struct Change {
    /// Print what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// How to print the counts
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Table)]
    pub format: Format,
}

impl Listing {
    /// How many records to list; all, if `None`.
    pub fn most(&self) -> Option<usize> {
        (!self.all).then(|| self.limit.map_or(Paging::DEFAULT_LIMIT, NonZeroUsize::get))
    }
}

pub fn id(text: &str) -> Result<Id, String> {
    text.parse().map_err(|error| format!("{error}; `list --event-id` looks up a sender's id"))
}

/// The name and value of each argument that was given.
pub fn pairs(arguments: &impl Serialize) -> serde_json::Result<Vec<(String, String)>> {
    let mut pairs = Vec::new();
    for (name, value) in serde_json::to_value(arguments)?.as_object().into_iter().flatten() {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        pairs.extend(values.iter().filter_map(Value::as_str).map(|value| (name.clone(), value.into())));
    }
    Ok(pairs)
}
