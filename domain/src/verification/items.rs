//! The items of a signature's value, however a proxy has laid the list out.
//!
//! HTTP lets a proxy split a list into several lines at its commas, and join lines with a comma, whatever the
//! scheme's own separator is.

use std::borrow::Cow;

use super::found::Value;
use crate::{
    request::Headers,
    scheme::{Scheme, SignatureRule},
};

/// The items, without the spaces around them. A value that is no list is one item.
pub(crate) struct Items<'a> {
    scheme: &'a Scheme,
    rest: &'a [u8],
}

/// Every line of the first header that has a value, or every body field, joined as HTTP joins lines.
pub(super) fn read_list<'a>(
    rule: &SignatureRule,
    headers: &'a Headers,
    fields: impl Iterator<Item = Vec<u8>>,
) -> Result<Option<Value<'a>>, String> {
    let header = rule.from.headers().find(|name| headers.values(name).any(|line| !line.is_empty()));
    let lines = header.into_iter().flat_map(|name| headers.values(name)).map(Cow::Borrowed);
    let mut parts = lines.chain(fields.filter(|field| !field.is_empty()).map(Cow::Owned));

    let Some(mut list) = parts.next() else { return Ok(None) };
    for part in parts {
        if !rule.is_list() {
            return Err(format!("{} is sent more than once", rule.from));
        }
        list.to_mut().extend(b", ".iter().chain(part.iter()));
    }
    let Some(wrapped) = rule.wrapped else { return Ok(Some(list)) };
    let unwrapped = wrapped.decode(list.trim_ascii()).ok_or_else(|| format!("{} is not {wrapped}", rule.from))?;
    Ok(Some(unwrapped.into()))
}

impl<'a> Items<'a> {
    pub(super) fn new(scheme: &'a Scheme, list: &'a [u8]) -> Self {
        Self { scheme, rest: list }
    }

    /// The first item of a list that starts with one.
    fn first_of(&self, list: &'a [u8], separator: u8) -> &'a [u8] {
        let digest = self.digest_start(list);
        // A signature holds no comma. Another item may, so it ends at one only before an item that is known.
        let ends_at_comma = |at: usize| digest.is_some() || self.starts_with_item(&list[at + 1..]);
        let is_end = |&at: &usize| list[at] == separator || (list[at] == b',' && ends_at_comma(at));
        let end = (digest.unwrap_or(0)..list.len()).find(is_end);
        &list[..end.unwrap_or(list.len())]
    }

    /// Where the digest starts, after its prefix and any white space, if the list starts with a signature.
    fn digest_start(&self, list: &[u8]) -> Option<usize> {
        let prefixes = self.scheme.signature_methods.iter().map(|method| method.prefix.as_bytes());
        let after_prefix = prefixes.filter_map(|prefix| list.strip_prefix(prefix)).min_by_key(|rest| rest.len())?;
        let digest = if self.starts_with_item(after_prefix) { after_prefix } else { after_prefix.trim_ascii_start() };
        Some(list.len() - digest.len())
    }

    fn starts_with_item(&self, text: &[u8]) -> bool {
        let text = text.trim_ascii_start();
        self.scheme.item_prefixes.iter().any(|prefix| text.starts_with(prefix.as_bytes()))
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        // Loading has made sure that a separator is ASCII.
        let separator = self.scheme.definition.signature.separator.and_then(|mark| u8::try_from(mark).ok());
        let is_between =
            |byte: u8| byte.is_ascii_whitespace() || separator.is_some_and(|it| [it, b','].contains(&byte));
        let start = self.rest.iter().position(|&byte| !is_between(byte))?;
        let list = &self.rest[start..];
        let item = separator.map_or(list, |separator| self.first_of(list, separator));
        self.rest = &list[item.len()..];
        Some(item.trim_ascii_end())
    }
}
