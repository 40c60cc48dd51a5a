//! The headers of a forwarded request.

use std::sync::Arc;

use hookproof_domain::{
    clock::Timestamp,
    queue::Delivery,
    scheme::Scheme,
    secret::WebhookSecret,
    signing::{Labels, SignError, Signer},
};
use hyper::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use parking_lot::Mutex;

use super::{context, trace};
use crate::gateway::LiveSecret;

/// Signs with the present secret.
pub(super) struct Requests {
    secret: LiveSecret,
    signer: Mutex<Option<(Arc<WebhookSecret>, Arc<Signer>)>>,
}

impl Requests {
    pub(super) fn new(secret: LiveSecret) -> Self {
        Self { secret, signer: Mutex::default() }
    }

    pub(super) fn headers(&self, delivery: &Delivery, now: Timestamp) -> Result<HeaderMap, SignError> {
        let id = delivery.id.to_string();
        let labels = Labels { id: Some(&id), ..Labels::default() };
        let signed = self.signer()?.sign_with(delivery.body().clone(), now, labels)?;

        let mut headers = context::kept(delivery.headers());
        if trace::senders(delivery).is_none() {
            // It describes a trace that is not the one which is sent.
            headers.remove("tracestate");
        }
        let mut set = |name: &str, value: &[u8]| {
            if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::from_bytes(value)) {
                headers.insert(name, value);
            }
        };
        for (name, value) in signed.headers().iter().filter(|(name, _)| *name != CONTENT_TYPE) {
            set(name, value);
        }
        for (name, value) in context::own(delivery) {
            set(name, value.as_bytes());
        }
        set("traceparent", trace::parent(delivery).as_bytes());
        Ok(headers)
    }

    fn signer(&self) -> Result<Arc<Signer>, SignError> {
        let secret = self.secret.current();
        let mut cached = self.signer.lock();
        if let Some((_, signer)) = cached.as_ref().filter(|(signs_with, _)| Arc::ptr_eq(signs_with, &secret)) {
            return Ok(signer.clone());
        }
        let scheme = Scheme::preset("standard-webhooks").ok_or(SignError::NotASigningKey)?;
        let signer = Arc::new(Signer::for_scheme(scheme, &secret)?);
        *cached = Some((secret, signer.clone()));
        Ok(signer)
    }
}
