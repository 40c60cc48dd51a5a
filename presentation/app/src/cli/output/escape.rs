//! Keeping senders' text from acting on a terminal or a spreadsheet.

use std::{borrow::Cow, io};

use serde_json::ser::Formatter;

/// JSON in which the characters that act on a terminal are escaped too. It reads back the same.
pub(super) struct InertJson;

/// The text on one line, with whatever would move the cursor or turn the text around written as an escape.
pub(super) fn text(text: &str) -> Cow<'_, str> {
    if text.contains(acts) { escaped(text, acts).collect::<String>().into() } else { text.into() }
}

/// The same for a body, which keeps its lines and tabs and may not be UTF-8.
pub(super) fn body(bytes: &[u8]) -> String {
    let mut shown = String::new();
    for chunk in bytes.utf8_chunks() {
        shown.extend(escaped(chunk.valid(), |character| acts(character) && !matches!(character, '\n' | '\t')));
        shown.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    shown
}

/// The text as a CSV cell that a spreadsheet does not run as a formula.
pub(super) fn formula(text: Cow<'_, str>) -> Cow<'_, str> {
    let starts_one = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if starts_one { format!("'{text}").into() } else { text }
}

/// Controls, line separators, and the marks that reorder or hide text.
fn acts(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
}

fn escaped(text: &str, escapes: impl Fn(char) -> bool) -> impl Iterator<Item = char> {
    text.chars().flat_map(move |character| {
        let escape = escapes(character).then(|| character.escape_default());
        escape.is_none().then_some(character).into_iter().chain(escape.into_iter().flatten())
    })
}

impl Formatter for InertJson {
    fn write_string_fragment<W: ?Sized + io::Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        // The controls below the space are escaped already.
        if fragment.bytes().all(|byte| byte < 0x7f) {
            return writer.write_all(fragment.as_bytes());
        }
        fragment.chars().try_for_each(|character| match acts(character) {
            true => write!(writer, "\\u{:04x}", u32::from(character)),
            false => write!(writer, "{character}"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_direction_marks_are_spelled_out() {
        assert_eq!(text("é\x1b[2J\n\u{9b}\u{202e}😀"), r"é\u{1b}[2J\n\u{9b}\u{202e}😀");
        assert_eq!(body(b"a\n\tb\r\x1b\xff"), "a\n\tb\\r\\u{1b}\\xff");
    }

    #[test]
    fn what_a_spreadsheet_would_run_is_quoted() {
        for text in ["=1+1", "+1", "-1", "@SUM(A1)", "\t1", "  =1"] {
            assert_eq!(formula(text.into()), format!("'{text}"));
        }
        assert_eq!(formula("evt=1".into()), "evt=1");
    }
}
