//! Signature schemes, as data for one verifier.

use crate::request::WebhookRequest;

/// How a sender signs.
#[derive(Debug)]
pub struct Scheme {}

impl Scheme {
    /// The provider's largest body, if it is above the default.
    pub fn max_body_bytes(&self) -> Option<usize> {
        None
    }

    /// The status that the provider counts as success, if it needs a particular one.
    pub fn success_status(&self) -> Option<u16> {
        None
    }

    /// The methods that the provider uses.
    pub fn methods(&self) -> &'static [&'static str] {
        &["POST"]
    }

    /// The request with only the headers that are needed to examine it again.
    pub fn essentials(&self, request: &WebhookRequest) -> WebhookRequest {
        request.clone()
    }
}
