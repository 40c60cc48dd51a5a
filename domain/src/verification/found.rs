//! The values at one place of a request.

use std::borrow::Cow;

pub(crate) type Value<'a> = Cow<'a, [u8]>;

/// What a request holds at one place.
pub(super) struct Found<'a> {
    pub(super) first: Option<Value<'a>>,
    pub(super) is_repeated: bool,
    pub(super) repeats_differ: bool,
}

impl<'a> Found<'a> {
    pub(super) fn among(values: impl IntoIterator<Item = Value<'a>>) -> Self {
        let mut values = values.into_iter().peekable();
        let first = values.next();
        let is_repeated = values.peek().is_some();
        let repeats_differ = values.any(|value| Some(&value) != first.as_ref());
        Self { first, is_repeated, repeats_differ }
    }

    pub(super) fn named(encoded: &'a [u8], name: &str) -> Self {
        Self::among(pairs(encoded).filter(|(own, _)| **own == *name.as_bytes()).map(|(_, value)| value))
    }
}

/// The decoded names and values of a query or form. They stay bytes, so that no two values read as equal.
pub(crate) fn pairs(encoded: &[u8]) -> impl Iterator<Item = (Value<'_>, Value<'_>)> {
    fn decode(text: &[u8]) -> Value<'_> {
        if !text.contains(&b'+') {
            return percent_encoding::percent_decode(text).into();
        }
        let spaced: Vec<u8> = text.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
        percent_encoding::percent_decode(&spaced).collect()
    }
    encoded.split(|&byte| byte == b'&').filter(|pair| !pair.is_empty()).map(|pair| {
        let mut halves = pair.splitn(2, |&byte| byte == b'=').map(decode);
        (halves.next().unwrap_or_default(), halves.next().unwrap_or_default())
    })
}
