//! Writing a scheme's fields into a request: the reverse of reading them.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde_json::{
    Value,
    value::{RawValue, to_raw_value},
};

use super::SignError;
use crate::{
    json::without_mark,
    request::WebhookRequest,
    scheme::{Batch, Place, Selector},
};

/// A request in the making.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) headers: Vec<(String, String)>,
    pub(super) items: Vec<String>,
    pub(super) query: Vec<(String, String)>,
    pub(super) body: Bytes,
}

impl Draft {
    /// Writes a value to the field's first place.
    pub(super) fn put(&mut self, field: &Selector, value: Value) -> Result<(), SignError> {
        match field.places().first() {
            Some(Place::Header(name)) => self.add_header(name.as_str(), text_of(value)),
            Some(Place::Item(prefix)) => self.items.push(format!("{prefix}{}", text_of(value))),
            Some(Place::Query(name)) => self.query.push((name.clone(), text_of(value))),
            Some(Place::Body(path)) => {
                let json = without_mark(&self.body);
                self.body = with_field(json, path, &value).map_err(|_| SignError::NotAnObject)?.get().to_owned().into();
            }
            Some(Place::Form(_)) | None => return Err(SignError::Incomplete(format!("the body lacks {field}"))),
        }
        Ok(())
    }

    /// Makes the body the only item of a batch.
    pub(super) fn wrap_in(&mut self, batch: &Batch) {
        let mut json = String::from_utf8_lossy(&self.body).into_owned();
        for level in batch.levels.iter().rev() {
            let in_object = |inner: String, key: &String| format!("{{{}:{inner}}}", Value::from(key.as_str()));
            json = level.array.iter().rev().fold(format!("[{json}]"), in_object);
        }
        self.body = json.into();
    }

    /// Adds the header unless it is there: one header may serve several ends, and a repeat fails step 1.
    pub(super) fn add_header(&mut self, name: &str, value: String) {
        if !self.headers.iter().any(|(own, _)| own.eq_ignore_ascii_case(name)) {
            self.headers.push((name.into(), value));
        }
    }

    pub(super) fn to_request(&self) -> WebhookRequest {
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.query).finish();
        WebhookRequest::new(self.headers.iter().map(|(name, value)| (name, value)).collect(), self.body.clone())
            .with_query(query)
    }
}

/// The JSON object or array with one field set. Other values keep their exact text.
fn with_field(json: &[u8], path: &[String], value: &Value) -> serde_json::Result<Box<RawValue>> {
    let Some((key, rest)) = path.split_first() else { return to_raw_value(value) };
    let absent = if rest.first().is_some_and(|next| next == "0") { "[]" } else { "{}" };
    let changed = |old: Option<&RawValue>| with_field(old.map_or(absent, RawValue::get).as_bytes(), rest, value);
    if let Ok(mut items) = serde_json::from_slice::<Vec<Box<RawValue>>>(json)
        && let Some(index) = key.parse().ok().filter(|index| *index <= items.len())
    {
        let item = changed(items.get(index).map(AsRef::as_ref))?;
        items.splice(index..items.len().min(index + 1), [item]);
        return to_raw_value(&items);
    }
    let mut members: BTreeMap<String, Box<RawValue>> = serde_json::from_slice(json)?;
    let member = changed(members.get(key).map(AsRef::as_ref))?;
    members.insert(key.clone(), member);
    to_raw_value(&members)
}

pub(super) fn text_of(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}
