//! Making a request that a scheme accepts.

use std::{fmt, sync::Arc};

use bytes::Bytes;
use chrono::SecondsFormat;
use serde_json::{Value, value::RawValue};
use sha2::{Digest, Sha256};

use super::{
    SignError,
    draft::{Draft, text_of},
};
use crate::{
    clock::Timestamp,
    crypto::Key,
    request::WebhookRequest,
    scheme::{Part, Scheme, Selector, TimeUnit},
    secret::WebhookSecret,
    source::Source,
    verification::{FORM_CONTENT_TYPE, Message, Reader},
};

const SAMPLE_TYPE: &str = "hookproof.test";

/// Makes requests that a scheme accepts.
#[derive(Clone)]
pub struct Signer {
    scheme: Arc<Scheme>,
    key: Key,
    key_id: String,
    prefix: String,
    public_url: Option<String>,
    schema_version: String,
}

/// What to say of an event. Left out, a value is made up.
#[derive(Debug, Clone, Copy, Default)]
pub struct Labels<'a> {
    /// The event's id.
    pub id: Option<&'a str>,
    /// The event's type.
    pub event_type: Option<&'a str>,
}

impl Signer {
    /// Signs for a source, with its `public-url` and a schema version that it accepts.
    pub fn new(source: &Source, secret: &WebhookSecret) -> Result<Self, SignError> {
        let signer = Self::for_scheme(source.scheme.clone(), secret)?;
        let accepted = source.schema_versions.iter().flatten().next().cloned();
        let schema_version = accepted.unwrap_or_else(|| signer.schema_version.clone());
        Ok(Self { public_url: source.public_url.clone(), schema_version, ..signer })
    }

    /// Signs by a scheme that does not sign the URL.
    pub fn for_scheme(scheme: Arc<Scheme>, secret: &WebhookSecret) -> Result<Self, SignError> {
        let (index, key) = scheme.key(secret)?;
        let method = &scheme.signature_methods[index];
        if secret.is_verify_token() || !method.algorithm.is_shared() {
            return Err(SignError::NotASigningKey);
        }
        let key = key.into_owned();
        let prefix = method.prefix.clone();
        Ok(Self { scheme, key, key_id: secret.id().into(), prefix, public_url: None, schema_version: "1".into() })
    }

    /// The body of a new event that passes the scheme's payload rules.
    pub fn sample(&self, at: Timestamp) -> Bytes {
        self.sample_with(at, Labels::default())
    }

    /// Like [`Self::sample`], with a given id or type where the scheme carries them in the body.
    pub fn sample_with(&self, at: Timestamp, labels: Labels<'_>) -> Bytes {
        let definition = &self.scheme.definition;
        let event = serde_json::json!({ "note": format!("A sample from hookproof, {}", random_text()), "sent_at": at });
        let mut draft = Draft { body: event.to_string().into(), ..Draft::default() };
        let id = labels.id.map_or_else(|| format!("evt_{}", random_text()), String::from);
        let batch = self.scheme.batch_to_split();
        let id_field = batch.map_or(&definition.id, |batch| &batch.rule.id);
        let type_field = batch.map_or(&definition.event_type, |batch| &batch.rule.event_type);
        for (field, value) in [(id_field, id.as_str()), (type_field, labels.event_type.unwrap_or(SAMPLE_TYPE))] {
            // A sample can do without a field that its JSON has no place for.
            let _ = field.as_ref().map(|field| draft.put(field, value.into()));
        }
        if let Some(batch) = batch {
            draft.wrap_in(batch);
        }
        draft.body
    }

    /// Signs a body as of this time, with a fresh nonce and fresh ids.
    ///
    /// The body stays as it is, unless the scheme keeps its signature or time there.
    pub fn sign(&self, body: impl Into<Bytes>, at: Timestamp) -> Result<WebhookRequest, SignError> {
        self.sign_with(body, at, Labels::default())
    }

    /// Like [`Self::sign`], with a given id or type where the scheme carries them in headers.
    pub fn sign_with(
        &self,
        body: impl Into<Bytes>,
        at: Timestamp,
        labels: Labels<'_>,
    ) -> Result<WebhookRequest, SignError> {
        let definition = &self.scheme.definition;
        let rule = &definition.signature;
        let mut draft = Draft { body: body.into(), items: rule.marker.iter().cloned().collect(), ..Draft::default() };
        let timestamp = self.add_time(&mut draft, at)?;
        self.add_labels(&mut draft, labels)?;
        self.add_content_type(&mut draft);

        let unsigned = draft.to_request();
        let reader = Reader::new(&self.scheme, &unsigned);
        let message = Message::read(&reader, timestamp.as_bytes()).map_err(SignError::Incomplete)?;
        let url = message.urls(self.public_url.as_deref()).map_err(SignError::Incomplete)?.swap_remove(0);
        let signature = self.key.sign(&message.pieces(&url)).ok_or(SignError::NotASigningKey)?;

        draft.items.push(format!("{}{}", self.prefix, rule.encoding.encode(signature.expose())));
        let list = draft.items.join(&rule.separator.map(String::from).unwrap_or_default());
        draft.put(&rule.from, rule.wrapped.map(|wrapped| wrapped.encode(list.as_bytes())).unwrap_or(list).into())?;
        Ok(draft.to_request())
    }

    fn add_time(&self, draft: &mut Draft, at: Timestamp) -> Result<String, SignError> {
        let Some(rule) = &self.scheme.definition.timestamp else { return Ok(String::new()) };
        let value = match rule.unit {
            TimeUnit::Seconds => Value::from(at.timestamp()),
            TimeUnit::Milliseconds => at.timestamp_millis().into(),
            TimeUnit::Rfc3339 => at.to_rfc3339_opts(SecondsFormat::Secs, true).into(),
        };
        [&rule.from].into_iter().chain(&rule.repeated_in).try_for_each(|field| draft.put(field, value.clone()))?;
        Ok(text_of(value))
    }

    fn add_labels(&self, draft: &mut Draft, labels: Labels<'_>) -> Result<(), SignError> {
        let definition = &self.scheme.definition;
        let given = WebhookRequest::new(Default::default(), draft.body.clone());
        let given = Reader::new(&self.scheme, &given);
        given.trust_body();
        let id_in_body = || Some(String::from_utf8_lossy(&given.value(definition.id.as_ref()?)?).into_owned());
        let id = || labels.id.map(String::from).or_else(id_in_body).unwrap_or_else(random_text);
        let stands_for_id = definition.id.is_none() && self.scheme.deciding_delivery_id().is_some();
        let delivery_id = || if stands_for_id { id() } else { random_text() };
        let known: [(&Option<Selector>, &dyn Fn() -> String); 6] = [
            (&definition.id, &id),
            (&definition.payload.id_equals, &id),
            (&definition.event_type, &|| labels.event_type.unwrap_or(SAMPLE_TYPE).into()),
            (&definition.schema_version, &|| self.schema_version.clone()),
            (&definition.key_id, &|| self.key_id.clone()),
            (&definition.delivery_id, &delivery_id),
        ];
        for (field, value) in known {
            if let Some(name) = field.iter().flat_map(Selector::headers).next() {
                draft.add_header(name, value());
            }
        }
        let is_time = |field: &Selector| {
            definition.timestamp.iter().any(|time| time.from == *field || time.repeated_in.as_ref() == Some(field))
        };
        for field in definition.required_fields().skip(1).filter(|field| !is_time(field)) {
            if given.value(field).is_none() {
                let is_key_id = definition.key_id.as_ref() == Some(field);
                draft.put(field, if is_key_id { self.key_id.clone() } else { random_text() }.into())?;
            }
        }
        Ok(())
    }

    fn add_content_type(&self, draft: &mut Draft) {
        let definition = &self.scheme.definition;
        let is_form = definition.signed.has(&Part::Form) && serde_json::from_slice::<&RawValue>(&draft.body).is_err();
        if let Some(parameter) = definition.url.body_digest_parameter.as_ref().filter(|_| !is_form) {
            draft.query.push((parameter.clone(), hex::encode(Sha256::digest(&draft.body))));
        }
        draft.add_header("content-type", if is_form { FORM_CONTENT_TYPE } else { "application/json" }.into());
    }
}

impl fmt::Debug for Signer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Signer").field("scheme", &self.scheme.name()).finish_non_exhaustive()
    }
}

fn random_text() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}
