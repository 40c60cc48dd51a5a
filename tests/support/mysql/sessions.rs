//! What other connections to a database are doing.

use mysql_async::{Conn, Row, prelude::Queryable};

pub struct Session {
    pub id: u64,
    pub state: String,
    pub statement: String,
}

/// The other connections to this one's database.
///
/// On MySQL 9, reading `information_schema.processlist` fails while any statement on the server has a binary value.
pub async fn other_sessions(connection: &mut Conn) -> mysql_async::Result<Vec<Session>> {
    let text = |row: &Row, column: &str| {
        let bytes: Option<Vec<u8>> = row.get(column).unwrap();
        String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
    };
    let session =
        |row: &Row| Session { id: row.get("Id").unwrap(), state: text(row, "State"), statement: text(row, "Info") };
    let rows: Vec<Row> = connection.query("SHOW FULL PROCESSLIST").await?;
    let same_database = rows.iter().filter(|row| Some(&text(row, "db")[..]) == connection.opts().db_name());
    Ok(same_database.map(session).filter(|session| session.id != u64::from(connection.id())).collect())
}
