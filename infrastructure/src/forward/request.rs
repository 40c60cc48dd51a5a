//! The headers of a forwarded request.

use std::sync::Arc;

use hookproof_domain::{
    clock::Timestamp,
    queue::Delivery,
    scheme::{Labels, Scheme, SignError, Signer},
    secret::WebhookSecret,
};
use parking_lot::Mutex;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};

use crate::gateway::LiveSecret;

/// Signs with the present secret.
pub(super) struct Requests {
    secret: LiveSecret,
    signer: Mutex<Option<(Arc<WebhookSecret>, Arc<Signer>)>>,
}

/// What a sender's text must not bring into a header. Bytes outside ASCII are always escaped.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%');

impl Requests {
    pub(super) fn new(secret: LiveSecret) -> Self {
        Self { secret, signer: Mutex::default() }
    }

    pub(super) fn headers(&self, delivery: &Delivery, now: Timestamp) -> Result<HeaderMap, SignError> {
        let id = delivery.id.to_string();
        let labels = Labels { id: Some(&id), ..Labels::default() };
        let signed = self.signer()?.sign_with(delivery.body().clone(), now, labels)?;

        let mut headers = HeaderMap::with_capacity(12);
        let mut add = |name: &str, value: &[u8]| {
            if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::from_bytes(value)) {
                headers.insert(name, value);
            }
        };
        signed.headers().iter().filter(|(name, _)| *name != CONTENT_TYPE).for_each(|(name, value)| add(name, value));
        for name in [CONTENT_TYPE, CONTENT_ENCODING] {
            delivery.headers().first(name.as_str()).inspect(|value| add(name.as_str(), value));
        }
        let unsigned: Vec<&str> = delivery.unsigned.iter().map(Into::into).collect();
        for (name, text) in [
            ("hookproof-source", Some(&delivery.source)),
            ("hookproof-event-id", Some(&delivery.event_id)),
            ("hookproof-type", delivery.event_type.as_ref()),
            ("hookproof-attempt", Some(&delivery.attempts.to_string())),
            ("hookproof-unsigned", (!unsigned.is_empty()).then_some(&unsigned.join(","))),
        ] {
            text.inspect(|text| add(name, utf8_percent_encode(text, ESCAPED).to_string().as_bytes()));
        }
        Ok(headers)
    }

    fn signer(&self) -> Result<Arc<Signer>, SignError> {
        let (secret, mut cached) = (self.secret.current(), self.signer.lock());
        if let Some((_, signer)) = cached.as_ref().filter(|(signs_with, _)| Arc::ptr_eq(signs_with, &secret)) {
            return Ok(signer.clone());
        }
        let scheme = Scheme::preset("standard-webhooks").ok_or(SignError::NotASigningKey)?;
        let signer = Arc::new(Signer::for_scheme(scheme, &secret)?);
        *cached = Some((secret, signer.clone()));
        Ok(signer)
    }
}
