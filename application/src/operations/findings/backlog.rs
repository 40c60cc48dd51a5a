//! Events that were accepted but not handled.

use chrono::TimeDelta;
use hookproof_domain::{
    clock::Timestamp,
    event::{Event, EventStatus},
    history::{EventFilter, Paging, Period, SourceOverview},
};

use crate::operations::{OperationError, Operations};

/// Some events of one source that are not getting on.
#[derive(Debug)]
pub struct Stuck {
    /// How many.
    pub count: u64,
    /// One of them.
    pub example: Event,
}

/// An event that has waited this long is worth a look.
const OVERDUE: TimeDelta = TimeDelta::minutes(15);

pub(super) async fn dead(operations: &Operations, overview: &SourceOverview) -> Result<Option<Stuck>, OperationError> {
    let SourceOverview { source, backlog, .. } = overview;
    if backlog.dead == 0 {
        return Ok(None);
    }
    let example = newest(operations, source, &[EventStatus::Dead], None).await?;
    Ok(example.map(|example| Stuck { count: backlog.dead, example }))
}

pub(super) async fn overdue(
    operations: &Operations,
    overview: &SourceOverview,
) -> Result<Option<Stuck>, OperationError> {
    let SourceOverview { source, backlog, .. } = overview;
    let Some(oldest) = backlog.oldest_waiting_at.filter(|&at| operations.now() - at > OVERDUE) else { return Ok(None) };
    let waiting = [EventStatus::Pending, EventStatus::Processing];
    let example = newest(operations, source, &waiting, Some(oldest + TimeDelta::microseconds(1))).await?;
    Ok(example.map(|example| Stuck { count: backlog.pending + backlog.processing, example }))
}

async fn newest(
    operations: &Operations,
    source: &str,
    statuses: &[EventStatus],
    until: Option<Timestamp>,
) -> Result<Option<Event>, OperationError> {
    let period = Period { since: None, until };
    let filter = EventFilter { source: Some(source.into()), statuses: statuses.into(), period, ..Default::default() };
    Ok(operations.events(&filter, Paging { limit: 1, cursor: None }).await?.items.pop())
}
