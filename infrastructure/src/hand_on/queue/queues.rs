//! Which queues have deliveries of a status, at a cost of one step in the index for each that has.

use chrono::NaiveDateTime;
use hookproof_domain::{
    clock::Timestamp,
    hand_on::queue::{Due, QueueName},
    record::event::EventStatus,
    store::StoreError,
};
use sea_orm::{ConnectionTrait, DbBackend};

use crate::{
    database::{
        Connection,
        sql::{DELIVERIES, Sql},
    },
    entity::delivery::{QUEUE_INDEX, queue_name},
};

/// A status, a source, a consumer, and the earliest due time among their deliveries.
type QueueHead = (String, String, String, Option<NaiveDateTime>);

/// SQLite would read every row of a group, so it is led from one queue to the next. A space sorts before any
/// character of a name, and `>` on two columns would pass over the equal rows one by one.
const STEPS_IN_SQLITE: &str = "WITH RECURSIVE queue(status, source, consumer) AS (\
    SELECT ?, '', '' UNION ALL \
    SELECT d.status, d.source, d.consumer FROM queue CROSS JOIN webhook_deliveries AS d ON (d.id, d.consumer) = (\
        SELECT id, consumer FROM webhook_deliveries WHERE status = queue.status \
        AND (source, consumer) >= (queue.source, queue.consumer || ' ') ORDER BY source, consumer LIMIT 1)) \
    SELECT status, source, consumer, (SELECT MIN(due_at) FROM webhook_deliveries \
        WHERE status = queue.status AND source = queue.source AND consumer = queue.consumer) \
    FROM queue WHERE source <> ''";

pub(super) async fn due(on: &Connection, only: Option<&QueueName>, now: Timestamp) -> Result<Vec<Due>, StoreError> {
    let of = |status| only.map_or_else(|| all(on, status), |queue| one(on, status, queue));
    let rows: Vec<QueueHead> = of(EventStatus::Pending).union_all(of(EventStatus::Processing)).tuples(on).await?;
    let mut due = Vec::new();
    for (status, source, consumer, earliest) in rows {
        if earliest.is_some_and(|at| at.and_utc() <= now) {
            let kind = if status == <&str>::from(EventStatus::Pending) { Due::Deliveries } else { Due::Expiries };
            due.push(kind(queue_name(&source, &consumer)?));
        }
    }
    Ok(due)
}

/// The queues that have deliveries of this status.
pub(crate) async fn with(on: &Connection, status: EventStatus) -> Result<Vec<QueueName>, StoreError> {
    let rows: Vec<QueueHead> = all(on, status).tuples(on).await?;
    rows.iter().map(|(_, source, consumer, _)| queue_name(source, consumer)).collect()
}

/// A queue's deliveries of one status, which are one range of the index.
pub(crate) fn select(on: &impl ConnectionTrait, columns: &str, queue: &QueueName, status: EventStatus) -> Sql {
    of_queue(with_status(DELIVERIES.select(on, columns, QUEUE_INDEX), status), queue)
}

pub(super) fn of_queue(statement: Sql, queue: &QueueName) -> Sql {
    statement.and("source =", Some(queue.source.as_str())).and("consumer =", Some(queue.consumer.as_str()))
}

pub(crate) fn with_status(statement: Sql, status: EventStatus) -> Sql {
    statement.and("status =", Some(<&str>::from(status)))
}

/// The head of each queue that has deliveries of this status.
pub(super) fn all(on: &Connection, status: EventStatus) -> Sql {
    if on.get_database_backend() != DbBackend::MySql {
        return Sql::new(on, String::new()).bind(STEPS_IN_SQLITE, [<&str>::from(status)]).nested("*");
    }
    let queues = DELIVERIES.select(on, "status, source, consumer, MIN(due_at)", QUEUE_INDEX);
    with_status(queues, status).push("GROUP BY status, source, consumer")
}

fn one(on: &Connection, status: EventStatus, queue: &QueueName) -> Sql {
    let deliveries = select(on, "status, source, consumer, due_at", queue, status);
    deliveries.push("AND due_at IS NOT NULL").first("due_at", 1).nested("*").push("AS earliest")
}
