//! Looks up a scheme's fields in a request.

use std::{borrow::Cow, cell::OnceCell};

use super::json::JsonFields;
use crate::{
    request::WebhookRequest,
    scheme::{Place, Scheme, Selector},
};

pub(crate) const FORM_CONTENT_TYPE: &str = "application/x-www-form-urlencoded";

pub(crate) type Value<'a> = Cow<'a, [u8]>;

/// A request seen through a scheme. The body is parsed when a field of it is first asked for, and only then.
///
/// Errors are a receipt's detail: they name a field and never quote it.
pub(crate) struct Reader<'a> {
    pub(crate) scheme: &'a Scheme,
    pub(crate) request: &'a WebhookRequest,
    json: OnceCell<Option<JsonFields<'a>>>,
    signature_list: OnceCell<Result<Value<'a>, String>>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(scheme: &'a Scheme, request: &'a WebhookRequest) -> Self {
        Self { scheme, request, json: OnceCell::new(), signature_list: OnceCell::new() }
    }

    /// The first value that is not empty, for a field that is only recorded.
    pub(crate) fn value(&self, field: &Selector) -> Option<Value<'_>> {
        field.places().iter().find_map(|place| self.first_at(place).0.filter(|value| !value.is_empty()))
    }

    /// The value of a field that verification rests on. A repeat is refused: a proxy may have read the other one.
    pub(crate) fn optional(&self, field: &Selector) -> Result<Option<Value<'_>>, String> {
        only_value(field, |place| self.first_at(place))
    }

    /// Like [`Self::optional`], for a field that must have a value.
    pub(crate) fn required(&self, field: &Selector) -> Result<Value<'_>, String> {
        self.optional(field)?.ok_or_else(|| self.absence(field))
    }

    /// The items of the signature's value, without the spaces around them.
    pub(crate) fn items(&self) -> Result<impl Iterator<Item = &[u8]>, String> {
        let rule = &self.scheme.definition.signature;
        let list = self.signature_list.get_or_init(|| {
            let value = only_value(&rule.from, |place| self.first_in_request(place))?;
            let value = value.ok_or_else(|| self.absence(&rule.from))?;
            let Some(wrapped) = rule.wrapped else { return Ok(value) };
            wrapped.decode(value.trim_ascii()).map(Cow::Owned).ok_or_else(|| format!("{} is not {wrapped}", rule.from))
        });
        let list = list.as_ref().map_err(Clone::clone)?;
        Ok(list.split(|&byte| Some(char::from(byte)) == rule.separator).map(<[u8]>::trim_ascii))
    }

    /// The body's fields, if it is JSON.
    pub(crate) fn json(&self) -> Option<&JsonFields<'a>> {
        self.json.get_or_init(|| self.scheme.json_paths.read(self.request.body())).as_ref()
    }

    /// The first value at a place, and whether there is a second.
    fn first_at(&self, place: &Place) -> (Option<Value<'_>>, bool) {
        let Place::Item(prefix) = place else { return self.first_in_request(place) };
        let items = self.items().into_iter().flatten();
        first_of(items.filter_map(|item| item.strip_prefix(prefix.as_bytes())).map(Cow::Borrowed))
    }

    fn first_in_request(&self, place: &Place) -> (Option<Value<'a>>, bool) {
        let named = |encoded: &'a [u8], name: &str| {
            first_of(pairs(encoded).filter(|(own, _)| **own == *name.as_bytes()).map(|(_, value)| value))
        };
        match place {
            Place::Header(name) => first_of(self.request.headers().values(name.as_str()).map(Cow::Borrowed)),
            Place::Body(path) => (self.json().and_then(|json| json.text(path)), false),
            Place::Query(name) => named(self.request.query().as_bytes(), name),
            // Text inside a JSON body must not be able to pose as a form field.
            Place::Form(name) if self.json().is_none() => named(self.request.body(), name),
            Place::Form(_) | Place::Item(_) => (None, false),
        }
    }

    fn absence(&self, field: &Selector) -> String {
        let signature = &self.scheme.definition.signature.from;
        match field.places() {
            [Place::Item(prefix)] => format!("{signature} has no value for `{prefix}`"),
            [Place::Body(_)] if self.json().is_none() => format!("the body is not JSON, so {field} is missing"),
            _ if field.headers().any(|name| self.request.headers().first(name).is_some()) => {
                format!("{field} is empty")
            }
            _ => format!("{field} is missing"),
        }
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

fn first_of<'a>(mut values: impl Iterator<Item = Value<'a>>) -> (Option<Value<'a>>, bool) {
    (values.next(), values.next().is_some())
}

fn only_value<'a>(
    field: &Selector,
    first_at: impl Fn(&Place) -> (Option<Value<'a>>, bool),
) -> Result<Option<Value<'a>>, String> {
    for place in field.places() {
        match first_at(place) {
            (_, true) => return Err(format!("{place} is sent more than once")),
            (Some(value), false) if !value.is_empty() => return Ok(Some(value)),
            _ => {}
        }
    }
    Ok(None)
}
