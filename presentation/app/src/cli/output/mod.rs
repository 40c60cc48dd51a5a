//! Writing records as a table, JSON or CSV. Senders' text stays text in each.

mod escape;
mod listing;
mod table;

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
};

use serde::Serialize;
use serde_json::Value;

pub use self::listing::Listing;

/// How to print records.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    Table,
    /// One object a line
    Json,
    /// With a header line
    Csv,
}

/// The fields of a kind of record, by their names in JSON.
#[derive(Debug, Clone, Copy)]
pub struct Columns<'a> {
    /// Every field, in order.
    pub all: &'a [&'a str],
    /// Those that a table has room for.
    pub brief: &'a [&'a str],
}

/// Prints one record. As a table it has a line for each field.
pub fn record(format: Format, fields: &[&str], record: &impl Serialize) -> anyhow::Result<()> {
    if format != Format::Table {
        return list(format, Columns { all: fields, brief: fields }, &[record]);
    }
    let values = serde_json::to_value(record)?;
    let mut out = io::stdout().lock();
    let width = fields.iter().map(|name| name.len()).max().unwrap_or_default();
    for name in fields {
        writeln!(out, "{name:width$}  {}", table::cell(&values[name]))?;
    }
    Ok(())
}

/// Prints records that are all at hand.
pub fn list(format: Format, columns: Columns<'_>, records: &[impl Serialize]) -> anyhow::Result<()> {
    Listing::new(format, columns).write(records)
}

/// Prints what a change did. As a table it is a sentence.
pub fn report(format: Format, fields: &[&str], report: &(impl Serialize + Display)) -> anyhow::Result<()> {
    if format == Format::Table { Ok(writeln!(io::stdout(), "{report}")?) } else { record(format, fields, report) }
}

/// Writes the exact bytes, except to a terminal, which would obey the control sequences among them.
pub fn bytes(bytes: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if !out.is_terminal() {
        return out.write_all(bytes).and_then(|()| out.flush());
    }
    let shown = escape::body(bytes);
    writeln!(out, "{}", shown.strip_suffix('\n').unwrap_or(&shown))?;
    if shown.as_bytes() == bytes {
        Ok(())
    } else {
        note("Some bytes are shown escaped; a file or pipe gets the exact ones.")
    }
}

/// Tells the person at the terminal something that is no part of the output.
pub fn note(text: impl Display) -> io::Result<()> {
    writeln!(io::stderr(), "{}", escape::text(&text.to_string()))
}

/// A value as the text of a cell. A list is joined by commas.
fn plain(value: &Value) -> std::borrow::Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(",").into(),
        other => other.to_string().into(),
    }
}
