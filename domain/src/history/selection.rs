//! What a replay or an erasure applies to.

use std::collections::BTreeSet;

use super::EventFilter;
use crate::{
    id::Id,
    request::WebhookRequest,
    source::Source,
    verification::{self, Reader},
};

/// Events named by ids, by filters or by both; then they must meet both.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selection {
    /// Any of these; any at all, if it is empty.
    pub ids: Vec<Id>,
    /// The filters.
    pub filter: EventFilter,
}

/// What to erase.
#[derive(Debug, Clone, Default)]
pub struct Erasure {
    /// The events, and the kept rejections that claim the same.
    pub selection: Selection,
    /// Of those, only the ones whose body holds this.
    pub body_contains: Option<Needle>,
}

/// A text to look for in bodies, in each way that senders commonly write it.
#[derive(Debug, Clone)]
pub struct Needle(BTreeSet<String>);

/// The subject that a request names, whether or not it is authentic.
pub fn claimed_subject(source: &Source, request: &WebhookRequest) -> Option<String> {
    verification::subject(&Reader::of(source, request))
}

impl Selection {
    /// The events with these ids.
    pub fn of(ids: impl IntoIterator<Item = Id>) -> Self {
        Self { ids: ids.into_iter().collect(), ..Self::default() }
    }

    /// Whether it has no id and no filter, and so would select every event.
    pub fn is_unrestricted(&self) -> bool {
        *self == Self::default()
    }
}

impl Needle {
    /// The text as it is, inside a JSON string and inside a form.
    ///
    /// A search for `José` that missed `Jos\u00e9` would report a person as forgotten who is not.
    pub fn new(text: &str) -> Self {
        let quoted = serde_json::Value::from(text).to_string();
        let json = &quoted[1..quoted.len() - 1];
        let form: String = form_urlencoded::byte_serialize(text.as_bytes()).collect();
        let mut spellings = BTreeSet::from([text.into(), json.into(), form.replace('+', "%20"), form]);
        // Encoders differ in what they escape: nothing more, what HTML treats specially, or a few signs besides.
        for also in ["", "<>&", "<>&'=", "<>&'+`"] {
            for ascii_only in [false, true] {
                let escapes = |character: char| also.contains(character) || ascii_only && !character.is_ascii();
                for written in [false, true].map(|upper| escape(json, escapes, upper)) {
                    spellings.extend([written.replace('/', "\\/"), written]);
                }
            }
        }
        Self(spellings)
    }

    /// Each way of writing it.
    pub fn spellings(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().map(String::as_bytes)
    }
}

fn escape(text: &str, escapes: impl Fn(char) -> bool, upper: bool) -> String {
    let unit = |unit: &u16| if upper { format!("\\u{unit:04X}") } else { format!("\\u{unit:04x}") };
    let write = |character: char| -> String {
        if escapes(character) {
            character.encode_utf16(&mut [0; 2]).iter().map(unit).collect()
        } else {
            character.into()
        }
    };
    text.chars().map(write).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_needle_knows_how_json_and_forms_write_its_text() {
        for (text, written) in [
            ("José", r"Jos\u00e9"),
            ("José", r"Jos\u00E9"),
            ("😀", r"\ud83d\ude00"),
            ("cv/42", r"cv\/42"),
            ("O'Neil", r"O\u0027Neil"),
            ("a+b@example.com", r"a\u002Bb@example.com"),
            ("a b@example.com", "a+b%40example.com"),
            ("\"A\"", r#"\"A\""#),
        ] {
            assert!(Needle::new(text).spellings().any(|own| own == written.as_bytes()), "{written}");
        }
        assert_eq!(Needle::new("cand_42").spellings().count(), 1);
    }
}
