//! Reads a few fields of a JSON body in one pass, without building a tree.
//!
//! Only the objects on the way to a wanted field are walked here. `serde_json` skips every other value, without
//! recursion and without decoding it, so neither deep nesting nor bad UTF-8 elsewhere hides a field.

use std::{borrow::Cow, fmt};

use serde::de::{Deserializer as _, IgnoredAny, Visitor};
use serde_json::Deserializer;

/// The paths that a scheme reads.
#[derive(Debug)]
pub(crate) struct JsonPaths(Vec<Vec<String>>);

/// The text of each path's value in a body that is one JSON value.
///
/// Of a repeated key the last counts, as in most parsers, so that a handler reads what was recorded.
pub(crate) struct JsonFields<'a> {
    paths: &'a JsonPaths,
    values: Vec<Option<&'a [u8]>>,
}

/// A set of indexes into [`JsonPaths`].
type PathSet = u64;

impl JsonPaths {
    pub(crate) const MAX: usize = PathSet::BITS as usize;

    pub(crate) fn new<'a>(paths: impl Iterator<Item = &'a [String]>) -> Option<Self> {
        let mut paths: Vec<_> = paths.map(<[_]>::to_vec).collect();
        paths.sort();
        paths.dedup();
        (paths.len() <= Self::MAX).then_some(Self(paths))
    }

    /// The fields, or `None` if the body is not JSON. A byte order mark is passed over.
    pub(crate) fn read<'a>(&'a self, body: &'a [u8]) -> Option<JsonFields<'a>> {
        let mut fields = JsonFields { paths: self, values: vec![None; self.0.len()] };
        let every = (0..self.0.len()).fold(0, |set, index| set | 1 << index);
        let rest = fields.walk(skip_space(without_mark(body)), every, 0)?;
        skip_space(rest).is_empty().then_some(fields)
    }
}

impl<'a> JsonFields<'a> {
    /// A string's bytes or a number's text. Any other value is absent.
    pub(crate) fn text(&self, path: &[String]) -> Option<Cow<'a, [u8]>> {
        match self.raw(path)? {
            string @ [b'"', ..] => unquote(string),
            number @ [b'-' | b'0'..=b'9', ..] => Some(number.into()),
            _ => None,
        }
    }

    pub(crate) fn is_string(&self, path: &[String]) -> bool {
        self.raw(path).is_some_and(|raw| raw.starts_with(b"\""))
    }

    /// The value as it is written.
    pub(crate) fn raw(&self, path: &[String]) -> Option<&'a [u8]> {
        self.values[self.paths.0.iter().position(|own| own == path)?]
    }

    /// Consumes one value and returns what follows. The paths in `open` lead here and go on.
    fn walk(&mut self, input: &'a [u8], open: PathSet, depth: usize) -> Option<&'a [u8]> {
        let Some(members) = input.strip_prefix(b"{").filter(|_| open != 0) else {
            return split_value(input).map(|(_, rest)| rest);
        };
        let mut rest = skip_space(members);
        if let Some(after) = rest.strip_prefix(b"}") {
            return Some(after);
        }
        loop {
            let (key, after) = split_value(rest).filter(|(key, _)| key.starts_with(b"\""))?;
            let key = unquote(key)?;
            let value = skip_space(skip_space(after).strip_prefix(b":")?);
            let (mut ending, mut deeper) = (None, 0);
            for (index, path) in self.paths.0.iter().enumerate() {
                if open & 1 << index != 0 && path[depth].as_bytes() == &*key {
                    self.values[index] = None;
                    if path.len() == depth + 1 { ending = Some(index) } else { deeper |= 1 << index }
                }
            }
            let after = self.walk(value, deeper, depth + 1)?;
            if let Some(index) = ending {
                self.values[index] = Some(&value[..value.len() - after.len()]);
            }
            match skip_space(after).split_first()? {
                (b',', after) => rest = skip_space(after),
                (b'}', after) => return Some(after),
                _ => return None,
            }
        }
    }
}

pub(crate) fn without_mark(body: &[u8]) -> &[u8] {
    body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body)
}

pub(crate) fn skip_space(input: &[u8]) -> &[u8] {
    &input[input.iter().take_while(|byte| b" \t\r\n".contains(byte)).count()..]
}

/// The value at the start of the input, and what follows it.
pub(crate) fn split_value(input: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut values = Deserializer::from_slice(input).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(input.split_at(values.byte_offset()))
}

/// A JSON string's content as bytes, in which lone surrogates and bad UTF-8 stay distinct from each other.
fn unquote(string: &[u8]) -> Option<Cow<'_, [u8]>> {
    struct Content;

    impl Visitor<'_> for Content {
        type Value = Vec<u8>;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
            Ok(bytes.to_vec())
        }
    }

    if string.contains(&b'\\') {
        Deserializer::from_slice(string).deserialize_bytes(Content).ok().map(Cow::Owned)
    } else {
        string.get(1..string.len() - 1).map(Cow::Borrowed)
    }
}
