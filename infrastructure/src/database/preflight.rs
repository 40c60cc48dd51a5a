//! What is checked of a database server before hookproof relies on it.

use chrono::Utc;
use hookproof_domain::{source::Sources, store::Lane};
use sea_orm::{ConnectionTrait, DbBackend, Statement};

use super::{Database, DatabaseUrl, Origin, SetupError, bulk::STATEMENT_BYTES, session::Session, store_error};

/// Room in a statement for a body's headers and ids.
const PACKET_SLACK: usize = 256 << 10;
/// SQLite's compiled-in limit on the length of a row.
const SQLITE_ROW_BYTES: usize = 1_000_000_000;
/// The first MySQL with both the collation `utf8mb4_0900_bin` and row aliases in an insert.
const OLDEST_MYSQL: [u32; 3] = [8, 0, 19];

impl Database {
    /// Refuses a server that cannot serve these sources, and returns a warning for each setting that risks data.
    pub async fn preflight(&self, sources: &Sources) -> Result<Vec<String>, SetupError> {
        let (packet, warnings) = match self.backend() {
            DbBackend::MySql => self.inspect_mysql().await?,
            _ => (SQLITE_ROW_BYTES, self.inspect_sqlite().await?),
        };
        for source in sources.iter() {
            let (limit, name) = (source.max_body_bytes, source.name.to_string());
            let needed = limit.max(STATEMENT_BYTES).saturating_add(PACKET_SLACK);
            if needed > packet {
                return Err(SetupError::BodyLimit { name, limit, packet, needed });
            }
        }
        Ok(warnings)
    }

    /// Fails at once, and with the cause, where a pool would retry in silence.
    pub(crate) async fn reach(&self) -> Result<(), SetupError> {
        match &self.0.origin {
            Origin::Own(DatabaseUrl::MySql(_)) => Session::open(self).await?.close().await,
            Origin::Own(DatabaseUrl::Sqlite(path)) if !path.exists() => {
                return Err(SetupError::NotMigrated);
            }
            _ => {}
        }
        Ok(())
    }

    async fn inspect_mysql(&self) -> Result<(usize, Vec<String>), SetupError> {
        let mut session = Session::open(self).await?;
        let version = session.value("VERSION()").await?;
        let numbers: Vec<u32> = version.split(['.', '-']).map_while(|part| part.parse().ok()).collect();
        if version.contains("MariaDB") || numbers[..] < OLDEST_MYSQL[..] {
            return Err(SetupError::Unsupported(format!("the server is {version}; use MySQL 8.4")));
        }
        let mut warnings = Vec::new();
        for (variable, risky) in [
            ("innodb_flush_log_at_trx_commit", "@@innodb_flush_log_at_trx_commit <> 1"),
            ("sync_binlog", "@@log_bin AND @@sync_binlog <> 1"),
        ] {
            if session.value(&format!("({risky})")).await? == "1" {
                warnings.push(format!("MySQL's {variable} is not 1, so a crash can lose acknowledged events"));
            }
        }
        let clock = session.value("UNIX_TIMESTAMP()").await?.parse::<i64>().ok();
        if let Some(gap) = clock.map(|seconds| seconds.abs_diff(Utc::now().timestamp())).filter(|gap| *gap > 5) {
            warnings
                .push(format!("MySQL's clock and this machine's differ by {gap} s; time checks and leases need NTP"));
        }
        let packet = session.value("@@max_allowed_packet").await?.parse().unwrap_or(0);
        session.close().await;
        Ok((packet, warnings))
    }

    async fn inspect_sqlite(&self) -> Result<Vec<String>, SetupError> {
        const FULL: i32 = 2;
        if let Origin::Own(_) = self.0.origin {
            return Ok(Vec::new());
        }
        let pragma = Statement::from_string(DbBackend::Sqlite, "PRAGMA synchronous");
        let row = self.reader(Lane::Work).query_one_raw(pragma).await.map_err(store_error)?;
        let lax = row.and_then(|row| row.try_get_by_index::<i32>(0).ok()).is_some_and(|level| level < FULL);
        let warning = "SQLite's synchronous is below FULL, so a power cut can lose acknowledged events";
        Ok(lax.then(|| warning.to_owned()).into_iter().collect())
    }
}
