//! Counting unfinished events, from the queue's index alone.

use std::collections::BTreeMap;

use hookproof_domain::{
    event::EventStatus,
    history::{Backlog, EventFilter},
    store::StoreError,
};

use super::event_search::{self, QUEUE_INDEX};
use crate::{
    database::{
        Connection,
        sql::{EVENTS, binary_id},
    },
    entity::unreadable,
};

pub(super) async fn read(on: &Connection) -> Result<BTreeMap<String, Backlog>, StoreError> {
    let unfinished = [EventStatus::Pending, EventStatus::Processing, EventStatus::Dead].map(<&str>::from);
    let query = EVENTS.select(on, "status, source, COUNT(*), MIN(id)", QUEUE_INDEX).among("status", unfinished);
    let groups: Vec<(String, String, i64, Vec<u8>)> = query.push("GROUP BY status, source").tuples(on).await?;

    let mut backlogs = BTreeMap::<String, Backlog>::new();
    let mut oldest = Vec::new();
    for (status, source, count, first) in groups {
        let backlog = backlogs.entry(source).or_default();
        let status = status.parse().map_err(unreadable("status"))?;
        *match status {
            EventStatus::Pending => &mut backlog.pending,
            EventStatus::Processing => &mut backlog.processing,
            _ => &mut backlog.dead,
        } = count.unsigned_abs();
        if status != EventStatus::Dead {
            oldest.push(binary_id(first)?);
        }
    }
    // Newest first, so each source is left with its oldest.
    for event in event_search::find(on, &oldest, &EventFilter::default()).await? {
        backlogs.entry(event.source).or_default().oldest_waiting_at = Some(event.received_at);
    }
    Ok(backlogs)
}
