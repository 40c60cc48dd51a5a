//! A table that is written a page at a time, so its columns can only widen.

use std::io::{self, Write};

use chrono::DateTime;
use serde_json::Value;

use super::{escape, plain};

/// The most characters of a cell that is not in the last column. A digest that stands for an event id fits.
const WIDEST: usize = 72;

/// Appends the rows, under a header if they are the first.
pub(super) fn write(out: &mut Vec<u8>, names: &[&str], widths: &mut Vec<usize>, records: &[Value]) -> io::Result<()> {
    let header =
        (widths.is_empty() && !records.is_empty()).then(|| names.iter().map(|name| name.to_uppercase()).collect());
    let rows = records.iter().map(|record| names.iter().map(|name| brief(name, &record[name])).collect());
    let rows: Vec<Vec<String>> = header.into_iter().chain(rows).collect();
    for row in &rows {
        widths.resize(names.len(), 0);
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.chars().count().clamp(*width, WIDEST));
    }
    for (last, cells) in rows.iter().filter_map(|row| row.split_last()) {
        for (cell, &width) in cells.iter().zip(&*widths) {
            match cell.chars().count() > width {
                true => write!(out, "{cell:.*}…  ", width - 1)?,
                false => write!(out, "{cell:width$}  ")?,
            }
        }
        writeln!(out, "{last}")?;
    }
    Ok(())
}

/// A value as a terminal may show it.
pub(super) fn cell(value: &Value) -> String {
    match plain(value) {
        text if text.is_empty() => "-".into(),
        text => escape::text(&text).into_owned(),
    }
}

/// The same, with hookproof's own times cut to the second.
fn brief(name: &str, value: &Value) -> String {
    let time =
        value.as_str().filter(|_| name.ends_with("_at")).and_then(|text| DateTime::parse_from_rfc3339(text).ok());
    time.map_or_else(|| cell(value), |time| time.to_rfc3339_opts(chrono::SecondsFormat::Secs, true))
}
