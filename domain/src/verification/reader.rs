//! Looks up a scheme's fields in a request.

use std::{
    borrow::Cow,
    cell::{Cell, OnceCell},
};

use super::{
    found::{Found, Value},
    items::{self, Items},
};
use crate::{
    gzip::{self, GzipError},
    json::{JsonFields, JsonSpans},
    request::WebhookRequest,
    scheme::{Place, Scheme, Selector},
    source::Source,
};

pub(crate) const FORM_CONTENT_TYPE: &str = "application/x-www-form-urlencoded";

/// What even the smallest body may inflate to while its signature, which is inside it, is still unchecked.
const UNVERIFIED_INFLATED_BYTES: usize = 64 << 10;

/// A request seen through a scheme. The body is parsed when a field of it is first asked for, and only then.
///
/// Errors are a receipt's detail: they name a field and never quote it.
pub(crate) struct Reader<'a> {
    pub(crate) scheme: &'a Scheme,
    pub(crate) request: &'a WebhookRequest,
    max_body_bytes: usize,
    is_trusted: Cell<bool>,
    inflated: OnceCell<Result<Vec<u8>, GzipError>>,
    json: OnceCell<Option<JsonSpans>>,
    signature_list: OnceCell<Result<Value<'a>, String>>,
}

impl<'a> Reader<'a> {
    /// Reads a request to a source, within its body limit.
    pub(crate) fn of(source: &'a Source, request: &'a WebhookRequest) -> Self {
        Self { max_body_bytes: source.max_body_bytes, ..Self::new(&source.scheme, request) }
    }

    /// Reads a request within the default body limit.
    pub(crate) fn new(scheme: &'a Scheme, request: &'a WebhookRequest) -> Self {
        Self {
            scheme,
            request,
            max_body_bytes: Source::DEFAULT_MAX_BODY_BYTES,
            is_trusted: Cell::new(false),
            inflated: OnceCell::new(),
            json: OnceCell::new(),
            signature_list: OnceCell::new(),
        }
    }

    /// Lets fields be read through gzip from now on: the body is not a stranger's.
    pub(crate) fn trust_body(&self) {
        self.is_trusted.set(true);
    }

    /// The first value that is not empty, for a field that is only recorded.
    pub(crate) fn value(&self, field: &Selector) -> Option<Value<'_>> {
        field.places().iter().find_map(|place| self.found_at(place).first.filter(|value| !value.is_empty()))
    }

    /// Whether the field has this value, or any if none is expected. JSON's `true` counts as that text.
    pub(crate) fn holds(&self, field: &Selector, expected: Option<&str>) -> bool {
        let is_expected = |value: &[u8]| expected.is_none_or(|expected| value == expected.as_bytes());
        let mut written = field.body_paths().filter_map(|path| self.json()?.raw(path));
        self.value(field).is_some_and(|value| is_expected(&value)) || written.any(|it| it == b"true" && is_expected(it))
    }

    /// The value of a field that verification rests on. A repeat is refused: a proxy may have read the other one.
    ///
    /// An item may come again with the same value, since each line of a list may state it.
    pub(crate) fn optional(&self, field: &Selector) -> Result<Option<Value<'_>>, String> {
        for place in field.places() {
            let found = self.found_at(place);
            if found.repeats_differ || (found.is_repeated && !matches!(place, Place::Item(_))) {
                return Err(format!("{place} is sent more than once"));
            }
            if found.first.as_ref().is_some_and(|value| !value.is_empty()) {
                return Ok(found.first);
            }
        }
        Ok(None)
    }

    /// Like [`Self::optional`], for a field that must have a value.
    pub(crate) fn required(&self, field: &Selector) -> Result<Value<'_>, String> {
        self.optional(field)?.ok_or_else(|| self.absence(field))
    }

    /// Refuses a field that has two different values at one place.
    pub(crate) fn check_unambiguous(&self, field: &Selector) -> Result<(), String> {
        match field.places().iter().find(|place| self.found_at(place).repeats_differ) {
            Some(place) => Err(format!("{place} is sent more than once, with different values")),
            None => Ok(()),
        }
    }

    /// The items of the signature's value.
    pub(crate) fn items(&self) -> Result<Items<'_>, String> {
        let list = self.signature_list.get_or_init(|| {
            let rule = &self.scheme.definition.signature;
            let fields = rule.from.body_paths().filter_map(|path| self.json()?.text(path)).map(Cow::into_owned);
            items::read_list(rule, self.request.headers(), fields)?.ok_or_else(|| self.absence(&rule.from))
        });
        Ok(Items::new(self.scheme, list.as_ref().map_err(Clone::clone)?))
    }

    /// The bytes that fields are read from: the body, inflated if it is gzip.
    pub(crate) fn plain_body(&self) -> Result<&[u8], GzipError> {
        let sent = self.request.body();
        if !gzip::is_compressed(sent) {
            return Ok(sent);
        }
        let limit = if self.is_trusted.get() {
            self.max_body_bytes
        } else if self.scheme.definition.signature.from.is_in_body() {
            // A few bytes from a stranger must not buy the work of a large body.
            gzip::proportionate_limit(sent, UNVERIFIED_INFLATED_BYTES).min(self.max_body_bytes)
        } else {
            return Err(GzipError::Unverified);
        };
        self.inflated.get_or_init(|| gzip::inflate(sent, limit)).as_deref().map_err(|error| *error)
    }

    /// The body's fields, if it is JSON.
    pub(crate) fn json(&self) -> Option<JsonFields<'_>> {
        let body = self.plain_body().ok()?;
        let spans = self.json.get_or_init(|| self.scheme.json_paths.find(body)).as_ref()?;
        Some(self.scheme.json_paths.fields(spans, body))
    }

    /// Why a field has no value.
    pub(crate) fn absence(&self, field: &Selector) -> String {
        if let [Place::Item(prefix)] = field.places() {
            return format!("{} has no value for `{prefix}`", self.scheme.definition.signature.from);
        }
        if field.headers().any(|name| self.request.headers().first(name).is_some()) {
            return format!("{field} is empty");
        }
        if field.body_paths().next().is_none() {
            return format!("{field} is missing");
        }
        match (self.plain_body(), self.json()) {
            (Err(error), _) => format!("{error}, so {field} is missing"),
            (_, None) => format!("the body is not JSON, so {field} is missing"),
            (_, Some(json)) if field.body_paths().any(|path| json.raw(path).is_some()) => {
                format!("{field} is empty, or neither a string nor a number")
            }
            _ => format!("{field} is missing"),
        }
    }

    fn found_at(&self, place: &Place) -> Found<'_> {
        match place {
            Place::Header(name) => Found::among(self.request.headers().values(name.as_str()).map(Cow::Borrowed)),
            Place::Item(prefix) => {
                let items = self.items().into_iter().flatten();
                Found::among(items.filter_map(|item| item.strip_prefix(prefix.as_bytes())).map(Cow::Borrowed))
            }
            Place::Body(path) => Found::among(self.json().and_then(|json| json.text(path))),
            Place::Query(name) => Found::named(self.request.query().as_bytes(), name),
            // Text inside a JSON body must not be able to pose as a form field.
            Place::Form(_) if self.json().is_some() => Found::among(None),
            Place::Form(name) => Found::named(self.plain_body().unwrap_or_default(), name),
        }
    }
}
