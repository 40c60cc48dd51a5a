//! Finding events, which have only the queue's index: each further one would slow intake.

use hookproof_domain::{
    event::{Event, EventStatus},
    history::{EventFilter, Paging},
    id::Id,
    receipt::Outcome,
    store::StoreError,
};
use strum::VariantArray;

use crate::{
    database::{
        Connection,
        sql::{EVENTS, Index, RECEIPTS, Sql, binary_id, text_id},
    },
    entity::event,
};

pub(super) const QUEUE_INDEX: Index = Index::On("status_source_due_at");

/// How many pages' worth of the newest events are looked at before the waiting ones are sorted.
const GLANCE_PAGES: usize = 8;

pub(super) async fn list(on: &Connection, filter: &EventFilter, paging: Paging) -> Result<Vec<Event>, StoreError> {
    let statuses = if filter.statuses.is_empty() { EventStatus::VARIANTS } else { &filter.statuses };
    let reads_rows = filter.event_type.is_some() || filter.subject.is_some();
    // Completed events are nearly all events, so the index saves nothing if each of their rows must be read.
    let narrows = !statuses.contains(&EventStatus::Completed)
        || !reads_rows && (filter.source.is_some() || !filter.statuses.is_empty());
    match &filter.event_id {
        Some(event_id) => by_event_id(on, event_id, filter, paging).await,
        None if narrows => by_status(on, statuses, filter, paging).await,
        None => scan(on, filter, paging).await,
    }
}

pub(super) async fn find(on: &Connection, ids: &[Id], filter: &EventFilter) -> Result<Vec<Event>, StoreError> {
    let finish = |query| matching(query, filter).within(&EVENTS, filter.period, None).push("ORDER BY id");
    EVENTS.rows::<event::Model>(on, "*", ids, finish).await?.into_iter().rev().map(TryInto::try_into).collect()
}

async fn scan(on: &Connection, filter: &EventFilter, paging: Paging) -> Result<Vec<Event>, StoreError> {
    let query = matching(EVENTS.select(on, "*", Index::Primary), filter).within(&EVENTS, filter.period, paging.cursor);
    query.newest(&EVENTS, paging.limit).rows::<event::Model>(on).await?.into_iter().map(TryInto::try_into).collect()
}

/// An event has the id of its `OK` receipt, so only events that have outlived their receipts are scanned.
async fn by_event_id(
    on: &Connection,
    event_id: &str,
    filter: &EventFilter,
    paging: Paging,
) -> Result<Vec<Event>, StoreError> {
    let accepted = (RECEIPTS.select(on, RECEIPTS.key, Index::On("event_id")).and("event_id =", Some(event_id)))
        .and("outcome =", Some(<&str>::from(Outcome::Ok)))
        .within(&RECEIPTS, filter.period, paging.cursor);
    let ids = accepted.tuples::<String>(on).await?.iter().map(text_id).collect::<Result<Vec<_>, _>>()?;
    let mut events = find(on, &ids, filter).await?;

    // Read second, so that a receipt which cleanup deletes in between leaves its event to the scan.
    let oldest = RECEIPTS.select(on, RECEIPTS.key, Index::Primary).push("ORDER BY request_id LIMIT 1");
    let oldest = oldest.tuples::<String>(on).await?.first().map(text_id).transpose()?;
    let cursor = [oldest, paging.cursor, events.last().map(|event| event.id)].into_iter().flatten().min();
    events.extend(scan(on, filter, Paging { cursor, ..paging }).await?);
    events.truncate(paging.limit);
    Ok(events)
}

async fn by_status(
    on: &Connection,
    statuses: &[EventStatus],
    filter: &EventFilter,
    paging: Paging,
) -> Result<Vec<Event>, StoreError> {
    let mut keys: Vec<Vec<u8>> = Vec::new();
    // The index lists waiting events by when they are due, so a page costs a pass over the whole backlog. Where that
    // is large, its events lie close together, and a glance at the next rows finds a page sooner.
    if statuses.contains(&EventStatus::Pending) {
        let next = EVENTS.select(on, "id, source, status, event_type, subject", Index::Primary);
        let next = next.within(&EVENTS, filter.period, paging.cursor);
        let next = next.newest(&EVENTS, paging.limit.saturating_mul(GLANCE_PAGES)).nested("id");
        keys = matching(next.push("AS next WHERE 1 = 1"), filter).newest(&EVENTS, paging.limit).tuples(on).await?;
    }
    if keys.len() < paging.limit {
        let mut branches = Vec::new();
        for &status in statuses {
            let finished = matches!(status, EventStatus::Completed | EventStatus::Dead);
            for source in sources(on, status, filter).await? {
                let filter = EventFilter { source: Some(source), statuses: vec![status], ..filter.clone() };
                let branch = matching(EVENTS.select(on, "id", QUEUE_INDEX), &filter);
                let branch = if finished { branch.push("AND due_at IS NULL") } else { branch };
                branches.push(branch.within(&EVENTS, filter.period, paging.cursor));
            }
        }
        keys = EVENTS.merge(on, branches, paging.limit).await?;
    }
    // Not filtered again: an event that has moved on meanwhile would leave a short page, which reads as the last.
    find(on, &keys.iter().map(binary_id).collect::<Result<Vec<_>, _>>()?, &EventFilter::default()).await
}

/// The filter's source, or else all that have events of this status, found by one step in the index each.
async fn sources(on: &Connection, status: EventStatus, filter: &EventFilter) -> Result<Vec<String>, StoreError> {
    let mut sources: Vec<String> = filter.source.iter().cloned().collect();
    while filter.source.is_none() {
        let next = EVENTS.select(on, "source", QUEUE_INDEX).and("status =", Some(<&str>::from(status)));
        let next = next.and("source >", sources.last().cloned()).push("ORDER BY source LIMIT 1");
        let Some(source) = next.tuples(on).await?.pop() else { break };
        sources.push(source);
    }
    Ok(sources)
}

/// Adds every condition but the period.
fn matching(query: Sql, filter: &EventFilter) -> Sql {
    (query.and("source =", filter.source.as_deref()).among("status", filter.statuses.iter().map(<&str>::from)))
        .and("event_type =", filter.event_type.as_deref())
        .and("event_id =", filter.event_id.as_deref())
        .and("subject =", filter.subject.as_deref())
}
