//! Writing the queue state of many events in one statement.

use hookproof_domain::queue::QueuedEvent;
use sea_orm::Value;

use crate::database::{
    Transaction,
    sql::{EVENTS, Sql},
};

type Read = fn(&QueuedEvent) -> Value;

const COLUMNS: [(&str, Read); 7] = [
    ("status", |queued| <&str>::from(queued.event.status).into()),
    ("due_at", |queued| queued.due_at.map(|at| at.naive_utc()).into()),
    ("lease", |queued| queued.leased_at.map(|at| at.timestamp_micros()).into()),
    ("attempts", |queued| queued.event.attempts.cast_signed().into()),
    ("attempts_forgiven", |queued| queued.attempts_forgiven.cast_signed().into()),
    ("processed_at", |queued| queued.event.processed_at.map(|at| at.naive_utc()).into()),
    ("last_error", |queued| queued.event.last_error.clone().into()),
];

/// Keeps a statement's `CASE` short, and its size within [`crate::database::bulk::STATEMENT_BYTES`].
const STATEMENT_EVENTS: usize = 512;

/// The updates by primary key that store these events.
///
/// Most batches change every event alike, and so share a few prepared statements. Only a column whose values differ
/// needs a `CASE`.
pub(super) fn statements(on: &Transaction, events: &[QueuedEvent]) -> Vec<Sql> {
    let mut events: Vec<_> = events.iter().collect();
    events.sort_unstable_by_key(|queued| (queued.event.status, queued.event.id));
    let alike = events.chunk_by(|left, right| left.event.status == right.event.status);
    alike.flat_map(|events| events.chunks(STATEMENT_EVENTS)).map(|events| statement(on, events)).collect()
}

fn statement(on: &Transaction, events: &[&QueuedEvent]) -> Sql {
    let mut values = Vec::new();
    let assignments = COLUMNS.map(|(column, read)| assignment(column, read, events, &mut values));
    let ids: Vec<_> = events.iter().map(|queued| queued.event.id).collect();
    EVENTS.update(on, &assignments.join(", "), values).among(EVENTS.key, EVENTS.lists(&ids).concat())
}

/// Sets the column to its usual value, with a case for each event that has another. Adds the values to `values`.
fn assignment(column: &str, read: Read, events: &[&QueuedEvent], values: &mut Vec<Value>) -> String {
    let usual = read(events[events.len() / 2]);
    let mut cases = String::new();
    for queued in events {
        let value = read(queued);
        if value != usual {
            cases.push_str("WHEN ? THEN ? ");
            values.extend([(EVENTS.value)(queued.event.id), value]);
        }
    }
    values.push(usual);
    if cases.is_empty() { format!("{column} = ?") } else { format!("{column} = CASE id {cases}ELSE ? END") }
}
