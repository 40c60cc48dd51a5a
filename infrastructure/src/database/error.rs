//! The drivers' errors, sorted by what can be done about them and stripped of values.

use hookproof_domain::store::{Failure, StoreError};
use sea_orm::{DbErr, RuntimeErr};
use sqlx::{error::DatabaseError, mysql::MySqlDatabaseError};

/// Why hookproof cannot start on a database.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    /// It could not be reached, or a statement failed.
    #[error("database.url: {0}")]
    Store(#[from] StoreError),
    /// It is not a server that hookproof runs on.
    #[error("database.url: {0}")]
    Unsupported(String),
    /// Its tables are missing or out of date.
    #[error("database.url: the database lacks this release's tables; run `hookproof migrate`")]
    NotMigrated,
    /// A later release has migrated it.
    #[error("database.url: a newer release of hookproof has migrated this database (`{0}`); upgrade hookproof")]
    Newer(String),
    /// A source accepts bodies that the server would refuse.
    #[error(
        "sources.{name}.max-body-bytes: bodies of {limit} bytes do not fit in the database, which takes {packet}; \
         lower the limit, or raise MySQL's max_allowed_packet to {needed}"
    )]
    BodyLimit {
        /// The source.
        name: String,
        /// Its body limit.
        limit: usize,
        /// The largest statement that the database takes.
        packet: usize,
        /// The size that would do.
        needed: usize,
    },
}

/// The error as the ports report it.
pub fn store_error(error: DbErr) -> StoreError {
    if let Some(error) = database_error(&error) {
        return match error.try_downcast_ref::<MySqlDatabaseError>() {
            Some(error) => mysql_error(error.number(), error.message()),
            None => sqlite_error(error),
        };
    }
    match error {
        DbErr::ConnectionAcquire(_) => StoreError::new(Failure::Unavailable, "no connection to the database was free"),
        DbErr::Conn(cause)
        | DbErr::Exec(cause @ RuntimeErr::SqlxError(_))
        | DbErr::Query(cause @ RuntimeErr::SqlxError(_)) => StoreError::new(Failure::Unavailable, cause.to_string()),
        other => StoreError::new(Failure::Refused, other.to_string()),
    }
}

/// An error that counts as the database being unavailable.
pub(super) fn gone(message: &str) -> DbErr {
    DbErr::Conn(RuntimeErr::Internal(message.into()))
}

/// Whether a connection broke under a statement.
pub(super) fn is_lost(error: &DbErr) -> bool {
    let (DbErr::Exec(RuntimeErr::SqlxError(cause)) | DbErr::Query(RuntimeErr::SqlxError(cause))) = error else {
        return false;
    };
    matches!(**cause, sqlx::Error::Io(_))
}

/// Whether the failure is sure to have undone its own statement only, so that the transaction can go on.
pub(super) fn spares_transaction(error: &StoreError) -> bool {
    // Under `innodb_rollback_on_timeout` a lock wait undoes all of it, and a full lock table always does.
    let may_undo_all = matches!(error.code.as_deref(), Some("1205" | "1206"));
    matches!(error.failure, Failure::Refused | Failure::Taken) && !may_undo_all
}

/// Whether the server takes no writes, as the old primary after a failover.
pub(super) fn is_read_only(error: &DbErr) -> bool {
    let error = database_error(error).and_then(|error| error.try_downcast_ref::<MySqlDatabaseError>());
    error.is_some_and(|error| matches!(error.number(), 1290 | 1792 | 1836 | 3100))
}

pub(super) fn mysql_error(number: u16, text: &str) -> StoreError {
    let failure = match number {
        // A deadlock; a transaction that Group Replication rolled back.
        1213 | 3101 => Failure::Conflict,
        // No room: disk, table, memory, connections, prepared statements.
        3 | 1021 | 1026 | 1030 | 1037 | 1040 | 1041 | 1114 | 1203 | 1226 | 1461 | 3675 => Failure::Unavailable,
        // No access, or nothing there.
        1044 | 1045 | 1049 | 1129 | 1130 | 1142 | 1146 | 1524 | 3159 => Failure::Unavailable,
        // Read-only, shutting down, killed or out of its group.
        1053 | 1180 | 1290 | 1317 | 1792 | 1836 | 3032 | 3100 | 4031 => Failure::Unavailable,
        1062 => Failure::Taken,
        _ => Failure::Refused,
    };
    // Other messages may quote a statement's values, and so a sender's text.
    let quotes_no_value = !matches!(failure, Failure::Refused | Failure::Taken) || matches!(number, 1153 | 1205);
    let message =
        if quotes_no_value { format!("MySQL error {number}: {text}") } else { format!("MySQL error {number}") };
    StoreError { failure, code: Some(number.to_string()), message }
}

fn sqlite_error(error: &dyn DatabaseError) -> StoreError {
    let code = error.code().map(String::from);
    let failure = match code.as_deref().and_then(|code| code.parse::<u32>().ok()) {
        _ if error.is_unique_violation() => Failure::Taken,
        // An error in the SQL, a value too big, a constraint, a type mismatch: only the statement is undone.
        Some(extended) if matches!(extended & 0xff, 1 | 18 | 19 | 20) => Failure::Refused,
        _ => Failure::Unavailable,
    };
    StoreError { failure, code, message: format!("SQLite error: {}", error.message()) }
}

fn database_error(error: &DbErr) -> Option<&(dyn DatabaseError + 'static)> {
    match error {
        DbErr::Conn(RuntimeErr::SqlxError(cause))
        | DbErr::Exec(RuntimeErr::SqlxError(cause))
        | DbErr::Query(RuntimeErr::SqlxError(cause)) => cause.as_database_error(),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_that_may_quote_a_value_is_dropped() {
        assert_eq!(mysql_error(1062, "Duplicate entry 'private' for key 'PRIMARY'").message, "MySQL error 1062");
        assert_eq!(mysql_error(1114, "The table is full").message, "MySQL error 1114: The table is full");
    }
}
