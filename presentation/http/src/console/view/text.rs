//! Senders' text, shown so that it can pass for nothing else.

use hookproof_domain::text::is_invisible;
use maud::{Markup, html};

/// The most characters of one value in a row of a listing.
const ROW_CHARS: usize = 72;

/// Text that a sender chose. It cannot reorder what is around it, and its invisible characters are spelled out.
pub fn foreign(text: &str) -> Markup {
    spelled_out(text, is_invisible)
}

/// [`foreign`], for text in which line breaks and tabs are ordinary.
pub fn foreign_lines(text: &str) -> Markup {
    spelled_out(&text.replace("\r\n", "\n"), |character| !matches!(character, '\n' | '\t') && is_invisible(character))
}

/// [`foreign`], cut to fit a row.
pub fn foreign_start(text: &str) -> Markup {
    match text.char_indices().nth(ROW_CHARS) {
        Some((end, _)) => html! { (foreign(&text[..end])) span.muted { "…" } },
        None => foreign(text),
    }
}

/// A message of hookproof's own, which marks code with backticks and may quote a sender.
pub fn prose(text: &str) -> Markup {
    if !text.matches('`').count().is_multiple_of(2) {
        return foreign(text);
    }
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index.is_multiple_of(2) { (foreign(part)) } @else { code { (foreign(part)) } }
        }
    }
}

/// A message such as a receipt's detail, with a capital and a full stop.
pub fn sentence(text: &str) -> Markup {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    prose(&format!("{}{}.", first.to_uppercase(), rest.trim_end_matches('.')))
}

fn spelled_out(text: &str, spell: impl Fn(char) -> bool) -> Markup {
    html! {
        bdi dir="ltr" {
            @for run in text.split_inclusive(&spell) {
                @match run.char_indices().next_back().filter(|&(_, last)| spell(last)) {
                    Some((end, last)) => { (run[..end]) span.escape { (format!("U+{:04X}", u32::from(last))) } }
                    None => (run),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_escaped_and_invisible_characters_are_spelled_out() {
        assert_eq!(
            foreign("<b>\u{202e}é\0").into_string(),
            r#"<bdi dir="ltr">&lt;b&gt;<span class="escape">U+202E</span>é<span class="escape">U+0000</span></bdi>"#
        );
    }

    #[test]
    fn a_body_keeps_its_lines_and_tabs() {
        assert_eq!(foreign_lines("a\r\n\tb\n").into_string(), "<bdi dir=\"ltr\">a\n\tb\n</bdi>");
    }

    #[test]
    fn a_lone_backtick_stays_a_backtick() {
        assert!(prose("a `b` c").into_string().contains("<code>"));
        assert_eq!(prose("a `b").into_string(), foreign("a `b").into_string());
    }
}
