//! A table that is written a page at a time, so its columns can only widen.

use std::io::{self, Write};

use chrono::DateTime;
use serde_json::Value;
use unicode_truncate::{Alignment, UnicodeTruncateStr};
use unicode_width::UnicodeWidthStr;

use super::{escape, plain};

/// The greatest width of a cell that is not in the last column. A digest that stands for an event id fits.
const WIDEST: usize = 72;

/// Appends the rows, under a header if they are the first.
pub(super) fn write(out: &mut Vec<u8>, names: &[&str], widths: &mut Vec<usize>, records: &[Value]) -> io::Result<()> {
    let header =
        (widths.is_empty() && !records.is_empty()).then(|| names.iter().map(|name| name.to_uppercase()).collect());
    let rows = records.iter().map(|record| names.iter().map(|name| brief(name, &record[name])).collect());
    let rows: Vec<Vec<String>> = header.into_iter().chain(rows).collect();
    for row in &rows {
        widths.resize(names.len(), 0);
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().clamp(*width, WIDEST));
    }
    for (last, cells) in rows.iter().filter_map(|row| row.split_last()) {
        for (cell, &width) in cells.iter().zip(&*widths) {
            if cell.width() > width {
                write!(out, "{}…  ", cell.unicode_pad(width - 1, Alignment::Left, true))?;
            } else {
                write!(out, "{}  ", cell.unicode_pad(width, Alignment::Left, false))?;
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn columns_line_up_whatever_the_width_of_the_characters() {
        let types = ["応募", "e\u{301}", "plain", &"応".repeat(50)];
        let records = types.map(|text| json!({ "type": text, "end": "|" }));
        let mut out = Vec::new();
        write(&mut out, &["type", "end"], &mut Vec::new(), &records).unwrap();
        let widths: Vec<_> = str::from_utf8(&out).unwrap().lines().skip(1).map(str::width).collect();
        assert_eq!(widths, [WIDEST + 3; 4]);
    }
}
