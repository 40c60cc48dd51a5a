//! One description of a table, for both MySQL and SQLite.

use sea_orm::{
    DbBackend, DbErr,
    sea_query::{ColumnDef, Index, Table},
};
use sea_orm_migration::SchemaManager;

use super::progress;

/// A table. It has no foreign keys and no unique key but the primary one, whose collisions lock no gap.
pub struct TableShape {
    pub name: &'static str,
    pub key: &'static [&'static str],
    pub columns: &'static [ColumnShape],
    pub indexes: &'static [&'static [&'static str]],
}

/// A column's name, content and default.
pub type ColumnShape = (&'static str, Kind, Fill);

/// What a column holds. The schema builder's own types would round times and cut bodies at 64 KiB.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// At most this many characters, compared as bytes.
    Text(u32),
    LongText,
    /// Exactly this many bytes.
    Fixed(u32),
    /// At most this many bytes.
    Bytes(u32),
    Blob,
    Int,
    BigInt,
    /// A key that MySQL counts up by itself.
    Serial,
    /// UTC, to the microsecond.
    Time,
}

/// What a column holds when an insert leaves it out.
#[derive(Clone, Copy)]
pub enum Fill {
    Required,
    Null,
    Number(i32),
    Word(&'static str),
}

/// The characters of a long text that MySQL indexes.
const INDEXED_CHARACTERS: u32 = 255;

impl TableShape {
    /// Creates what is missing. MySQL cannot roll DDL back, so a migration that crashed half-way is run again.
    pub async fn create(&self, manager: &SchemaManager<'_>) -> Result<(), DbErr> {
        let mysql = manager.get_database_backend() == DbBackend::MySql;
        progress::begin(format!("creating {}", self.name));
        let mut table = Table::create();
        table.table(self.name).if_not_exists();
        for &column in self.columns {
            table.col(definition(column, mysql));
        }
        table.primary_key(self.key.iter().fold(&mut Index::create(), |key, name| key.col(*name)));

        let indexes = self.indexes.iter().map(|columns| {
            let mut index = Index::create();
            index.name(index_name(self.name, columns));
            for &(name, kind, _) in columns.iter().filter_map(|name| self.columns.iter().find(|own| own.0 == *name)) {
                match kind {
                    Kind::Text(length) if mysql && length > INDEXED_CHARACTERS => index.col((name, INDEXED_CHARACTERS)),
                    _ => index.col(name),
                };
            }
            index
        });
        if mysql {
            // The default collation would make `aB` equal to `Ab`; older binary ones ignore trailing spaces.
            table.engine("InnoDB").character_set("utf8mb4").collate("utf8mb4_0900_bin").extra("ROW_FORMAT=DYNAMIC");
            indexes.for_each(|mut index| _ = table.index(&mut index));
            return manager.create_table(table).await;
        }
        if self.columns.iter().all(|&(_, kind, _)| kind != Kind::Blob) {
            table.extra("WITHOUT ROWID");
        }
        manager.create_table(table).await?;
        for mut index in indexes.collect::<Vec<_>>() {
            manager.create_index(index.table(self.name).if_not_exists().take()).await?;
        }
        Ok(())
    }
}

/// Adds those of the columns that the table lacks, at its end, where MySQL does so without copying the table.
pub async fn add_columns(
    manager: &SchemaManager<'_>,
    table: &'static str,
    columns: &[ColumnShape],
) -> Result<(), DbErr> {
    let mysql = manager.get_database_backend() == DbBackend::MySql;
    for &column in columns {
        if !manager.has_column(table, column.0).await? {
            progress::begin(format!("adding {table}.{}", column.0));
            manager.alter_table(Table::alter().table(table).add_column(definition(column, mysql)).take()).await?;
        }
    }
    Ok(())
}

/// Adds an index on short columns, unless the table has it. MySQL builds it while the table stays in use.
pub async fn add_index(
    manager: &SchemaManager<'_>,
    table: &'static str,
    columns: &[&'static str],
) -> Result<(), DbErr> {
    let name = index_name(table, columns);
    if manager.has_index(table, &name).await? {
        return Ok(());
    }
    let mut index = Index::create();
    for &column in columns {
        index.col(column);
    }
    let step = format!("building the index {name}");
    let build = manager.create_index(index.name(name).table(table).take());
    progress::long_step(manager.get_database_backend(), step, build).await
}

fn index_name(table: &str, columns: &[&str]) -> String {
    format!("{table}_{}", columns.join("_"))
}

fn definition((name, kind, fill): ColumnShape, mysql: bool) -> ColumnDef {
    let mut column = ColumnDef::new(name);
    column.custom(if mysql { kind.mysql() } else { kind.sqlite().into() });
    match fill {
        Fill::Required => column.not_null(),
        Fill::Null => column.null(),
        Fill::Number(number) => column.not_null().default(number),
        Fill::Word(word) => column.not_null().default(word),
    };
    column
}

impl Kind {
    fn mysql(self) -> String {
        match self {
            Self::Text(length) => format!("VARCHAR({length})"),
            Self::LongText => "MEDIUMTEXT".into(),
            Self::Fixed(length) => format!("BINARY({length})"),
            Self::Bytes(length) => format!("VARBINARY({length})"),
            Self::Blob => "LONGBLOB".into(),
            Self::Int => "INT".into(),
            Self::BigInt => "BIGINT".into(),
            Self::Serial => "BIGINT AUTO_INCREMENT".into(),
            Self::Time => "DATETIME(6)".into(),
        }
    }

    fn sqlite(self) -> &'static str {
        match self {
            Self::Text(_) | Self::LongText | Self::Time => "TEXT",
            Self::Fixed(_) | Self::Bytes(_) | Self::Blob => "BLOB",
            Self::Int | Self::BigInt | Self::Serial => "INTEGER",
        }
    }
}
