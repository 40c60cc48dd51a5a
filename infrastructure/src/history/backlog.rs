//! Counting unfinished deliveries, from the indexes alone.

use std::collections::{BTreeMap, HashMap};

use chrono::NaiveDateTime;
use hookproof_domain::{event::EventStatus, history::Backlog, queue::QueueName, store::StoreError};
use sea_orm::FromQueryResult;

use crate::{
    database::{
        Connection,
        sql::{DELIVERIES, EVENTS, Sql, binary_id},
    },
    entity::{
        delivery::{QUEUE_INDEX, queue_name},
        event::STATUS_INDEX,
        unreadable,
    },
};

#[derive(FromQueryResult)]
struct Arrival {
    id: Vec<u8>,
    received_at: NaiveDateTime,
}

pub(super) async fn read(on: &Connection) -> Result<BTreeMap<QueueName, Backlog>, StoreError> {
    let unfinished = |query: Sql| query.among("status", EventStatus::UNFINISHED.map(<&str>::from));
    let deliveries = unfinished(DELIVERIES.select(on, "status, source, consumer, COUNT(*), MIN(id)", QUEUE_INDEX));
    // Those that their events' rows still hold.
    let unmoved = unfinished(EVENTS.select(on, "status, source, 'default', COUNT(*), MIN(id)", STATUS_INDEX));
    let both = deliveries.push("GROUP BY status, source, consumer").union_all(unmoved.push("GROUP BY status, source"));
    let groups: Vec<(String, String, String, i64, Vec<u8>)> = both.tuples(on).await?;

    let oldest = groups.iter().map(|group| binary_id(&group.4)).collect::<Result<Vec<_>, _>>()?;
    let arrivals: Vec<Arrival> = EVENTS.rows(on, "id, received_at", &oldest, |query| query).await?;
    let arrivals: HashMap<_, _> = arrivals.into_iter().map(|row| (row.id, row.received_at.and_utc())).collect();

    let mut backlogs = BTreeMap::<QueueName, Backlog>::new();
    for (status, source, consumer, count, first) in groups {
        let count = count.unsigned_abs();
        let waiting = Backlog { oldest_waiting_at: arrivals.get(&first).copied(), ..Backlog::default() };
        let group = match status.parse().map_err(unreadable("status"))? {
            EventStatus::Pending => Backlog { pending: count, ..waiting },
            EventStatus::Processing => Backlog { processing: count, ..waiting },
            _ => Backlog { dead: count, ..Backlog::default() },
        };
        let backlog = backlogs.entry(queue_name(&source, &consumer)?).or_default();
        *backlog = [*backlog, group].into_iter().sum();
    }
    Ok(backlogs)
}
