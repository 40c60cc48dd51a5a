//! Writing the queue state of many events in one statement.

use hookproof_domain::queue::QueuedEvent;
use sea_orm::{DbBackend, Statement, Value};

use super::{key, placeholders};
use crate::database::bulk;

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

/// Keeps a statement's `CASE` short, and its size within [`bulk::STATEMENT_BYTES`].
const STATEMENT_EVENTS: usize = 512;

/// The updates by primary key that store these events.
///
/// Most batches change every event alike, and so share a few prepared statements. Only a column whose values differ
/// needs a `CASE`.
pub(super) fn statements(backend: DbBackend, events: &[QueuedEvent]) -> Vec<Statement> {
    let mut events: Vec<_> = events.iter().collect();
    events.sort_unstable_by_key(|queued| (queued.event.status, queued.event.id));
    let alike = events.chunk_by(|left, right| left.event.status == right.event.status);
    alike.flat_map(|events| events.chunks(STATEMENT_EVENTS)).map(|events| statement(backend, events)).collect()
}

fn statement(backend: DbBackend, events: &[&QueuedEvent]) -> Statement {
    let mut values = Vec::new();
    let assignments = COLUMNS.map(|(column, read)| {
        let (usual, before) = (read(events[events.len() / 2]), values.len());
        let others = events.iter().map(|queued| (queued, read(queued))).filter(|(_, value)| *value != usual);
        values.extend(others.flat_map(|(queued, value)| [key(&queued.event.id), value]));
        let cases = "WHEN ? THEN ? ".repeat((values.len() - before) / 2);
        values.push(usual);
        if cases.is_empty() { format!("{column} = ?") } else { format!("{column} = CASE id {cases}ELSE ? END") }
    });
    let ids: Vec<_> = events.iter().map(|queued| queued.event.id).collect();
    let ids: Vec<_> = bulk::in_lists(&ids).flatten().collect();
    values.extend(ids.iter().map(key));
    // MySQL would scan a small table, and wait for the rows that other consumers hold.
    let hint = if backend == DbBackend::MySql { "FORCE INDEX (PRIMARY)" } else { "" };
    let (assignments, list) = (assignments.join(", "), placeholders(ids.len()));
    let sql = format!("UPDATE webhook_events {hint} SET {assignments} WHERE id IN ({list})");
    Statement::from_sql_and_values(backend, sql, values)
}
