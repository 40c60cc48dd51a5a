//! The admin token, and the check that guards every route of the API.

use std::sync::Arc;

use actix_web::{
    Error, ResponseError,
    body::BoxBody,
    dev::{ServiceRequest, ServiceResponse},
    http::header::{AUTHORIZATION, CACHE_CONTROL, HeaderValue, X_CONTENT_TYPE_OPTIONS},
    middleware::Next,
};
use hookproof_domain::secret::WebhookSecret;
use secrecy::ExposeSecret;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::{ApiError, error::explain_method};

/// The token that opens the admin API and the console. It is read afresh for each use, so it can be rotated.
#[derive(Clone)]
pub struct AdminToken(Arc<dyn Fn() -> Arc<WebhookSecret> + Send + Sync>);

impl AdminToken {
    /// A token whose present value `current` gives.
    pub fn new(current: impl Fn() -> Arc<WebhookSecret> + Send + Sync + 'static) -> Self {
        Self(Arc::new(current))
    }

    /// Whether this is the token. Digests are compared, so the time taken tells nothing of it, not even its length.
    pub fn accepts(&self, offered: &[u8]) -> bool {
        Sha256::digest(offered).as_slice().ct_eq(&self.digest()).into()
    }

    /// The SHA-256 of the present token, from which keys can be derived that end with it.
    pub fn digest(&self) -> [u8; 32] {
        Sha256::digest((self.0)().text().expose_secret()).into()
    }

    /// Passes on only requests that bear the token, and keeps every response out of caches.
    pub(super) async fn guard(self, request: ServiceRequest, next: Next<BoxBody>) -> Result<ServiceResponse, Error> {
        let offered = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let mut response = match offered {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") && self.accepts(token.trim().as_bytes()) => {
                explain_method(next.call(request).await?)
            }
            _ => request.into_response(ApiError::unauthorized().error_response()),
        };
        response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        Ok(response)
    }
}
