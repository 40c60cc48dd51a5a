//! The record of attempts.

use std::collections::HashMap;

use hookproof_domain::{
    id::Id,
    queue::{Attempt, AttemptResult},
    store::StoreError,
};
use sea_orm::{FromQueryResult, Value};

use crate::{
    database::{
        Transaction, bulk,
        sql::{ATTEMPTS, binary_id},
    },
    entity::{attempt, unreadable},
};

#[derive(FromQueryResult)]
struct ResultRow {
    id: Vec<u8>,
    result: String,
}

pub(super) async fn record(transaction: &Transaction, attempts: &[Attempt]) -> Result<(), StoreError> {
    let may_replace = |attempt: &&Attempt| attempt.result == AttemptResult::Deferred && attempt.number > 1;
    let events: Vec<Id> = attempts.iter().filter(may_replace).map(|attempt| attempt.event).collect();
    for list in ATTEMPTS.lists(&events) {
        let earlier = ATTEMPTS.delete(transaction).among(ATTEMPTS.key, list);
        earlier.and("result =", Some(<&str>::from(AttemptResult::Deferred))).execute(transaction).await?;
    }
    bulk::insert(transaction, attempts.iter().map(attempt_row).collect(), "").await
}

pub(super) async fn latest_results(
    transaction: &Transaction,
    ids: &[Id],
) -> Result<HashMap<Id, AttemptResult>, StoreError> {
    let rows: Vec<ResultRow> =
        ATTEMPTS.rows(transaction, "id, result", ids, |query| query.push("ORDER BY id, attempt")).await?;
    // A later row of an event replaces the earlier one in the map.
    rows.iter().map(|row| Ok((binary_id(&row.id)?, row.result.parse().map_err(unreadable("result"))?))).collect()
}

fn attempt_row(attempt: &Attempt) -> [(attempt::Column, Value); 7] {
    use attempt::Column;
    [
        (Column::Id, (ATTEMPTS.value)(attempt.event)),
        (Column::Attempt, attempt.number.cast_signed().into()),
        (Column::StartedAt, attempt.started_at.naive_utc().into()),
        (Column::FinishedAt, attempt.finished_at.naive_utc().into()),
        (Column::Result, <&str>::from(attempt.result).into()),
        (Column::Code, attempt.fault.as_ref().map(|fault| fault.code()).into()),
        (Column::Error, attempt.fault.as_ref().map(|fault| fault.message()).into()),
    ]
}
