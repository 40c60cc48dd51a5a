//! What MySQL's error numbers mean.

use hookproof_domain::store::{Failure, StoreError};

/// The error of a statement that may hold a sender's text.
pub(super) fn mysql_error(number: u16, text: &str) -> StoreError {
    let failure = failure(number);
    // Other messages may quote a statement's values.
    let quotes_no_value = !matches!(failure, Failure::Refused | Failure::Taken)
        || matches!(number, 1104 | 1153 | 1175 | 1205 | 1206 | 3024);
    plain_mysql_error(number, if quotes_no_value { text } else { in_own_words(number) })
}

/// The error of a login, or of a statement that holds no sender's text.
pub(in crate::database) fn plain_mysql_error(number: u16, text: &str) -> StoreError {
    let message = format!("MySQL error {number}: {text}");
    StoreError { failure: failure(number), code: Some(number.to_string()), message }
}

/// Whether the server takes no writes, as the old primary after a failover.
pub(super) fn means_read_only(number: u16) -> bool {
    matches!(number, 1290 | 1792 | 1836 | 3100)
}

fn failure(number: u16) -> Failure {
    match number {
        // A deadlock; a transaction that Group Replication rolled back.
        1213 | 3101 => Failure::Conflict,
        // No room: disk, table, memory, connections, prepared statements.
        3 | 1021 | 1026 | 1030 | 1037 | 1040 | 1041 | 1114 | 1203 | 1226 | 1461 | 3675 => Failure::Unavailable,
        // No login: a wrong or expired password, a locked account, a barred host, a failed `init_connect`.
        1045 | 1129 | 1130 | 1184 | 1251 | 1524 | 1698 | 1820 | 1862 | 3118 | 3159 | 3955 => Failure::Unavailable,
        // No grant, or nothing there.
        1044 | 1049 | 1142 | 1143 | 1146 | 1227 => Failure::Unavailable,
        // Shutting down, killed, out of its group, or unable to log the write.
        1053 | 1180 | 1317 | 1598 | 1665 | 3032 | 4031 => Failure::Unavailable,
        _ if means_read_only(number) => Failure::Unavailable,
        1062 => Failure::Taken,
        _ => Failure::Refused,
    }
}

fn in_own_words(number: u16) -> &'static str {
    match number {
        1048 | 1364 => "a column that needs a value got none",
        1054 => "a column is unknown",
        1062 => "a row with that key exists",
        1064 => "the statement's syntax is wrong",
        1264 | 1406 | 1690 => "a value is too large",
        1265 | 1292 | 1366 => "a value does not suit its column",
        1451 | 1452 => "a foreign key forbids the change",
        1644 => "a trigger or a procedure refused the statement",
        3819 => "a check constraint forbids the change",
        _ => "the statement was refused; the server's text may quote a value, so look the number up with `perror`",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_that_may_quote_a_value_is_put_in_other_words() {
        let message = |number, text| mysql_error(number, text).message;
        assert_eq!(message(1062, "Duplicate entry 'private'"), "MySQL error 1062: a row with that key exists");
        assert!(!message(3140, "Invalid JSON text: private").contains("private"));
        assert_eq!(message(1114, "The table is full"), "MySQL error 1114: The table is full");
        assert_eq!(message(3118, "Account is locked."), "MySQL error 3118: Account is locked.");
    }
}
