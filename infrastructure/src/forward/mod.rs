//! Forwarding events over HTTP, signed by Standard Webhooks.

mod answer;
mod client;
mod context;
mod failure;
mod once;
mod request;
mod trace;

use std::time::Duration;

use async_trait::async_trait;
use hookproof_domain::{
    clock::Timestamp,
    queue::{Delivery, Destination, Fault, Forwarded, Unavailability},
    source::SourceName,
};
use http_body_util::{BodyExt, Limited};
use tokio::time::timeout;

pub use self::once::{PostError, post_once};
use self::{client::Endpoint, request::Requests};
use crate::{
    gateway::LiveSecret,
    settings::{ForwardSettings, SettingsError},
};

/// Posts each event to a URL. No fault holds the URL, which may carry credentials, or anything of a response's body.
pub struct HttpDestination {
    endpoint: Endpoint,
    requests: Requests,
    time_limit: Duration,
}

/// A response's body is read only so that its connection can be used again, and within these bounds.
const DRAIN_BYTES: usize = 64 << 10;
const DRAIN_WITHIN: Duration = Duration::from_secs(1);

impl HttpDestination {
    /// Reads the secret and, for `https`, the system's root certificates. It connects when first used.
    pub fn new(source: &SourceName, settings: &ForwardSettings) -> Result<Self, SettingsError> {
        let requests = Requests::new(LiveSecret::forward_secret(&settings.secret)?);
        let refuse = |problem| SettingsError::new(format!("sources.{source}.forward.url"), problem);
        let endpoint = Endpoint::new(&settings.url).map_err(refuse)?;
        Ok(Self { endpoint, requests, time_limit: settings.timeout })
    }
}

#[async_trait]
impl Destination for HttpDestination {
    async fn send(&self, delivery: &Delivery, now: Timestamp) -> Forwarded {
        let unserved = |(how, fault)| Forwarded::Unavailable(how, fault, Duration::ZERO);
        let headers = match self.requests.headers(delivery, now) {
            Ok(headers) => headers,
            Err(error) => return unserved((Unavailability::Unreachable, Fault::new("signing", &error.to_string()))),
        };
        match timeout(self.time_limit, self.endpoint.post(headers, delivery.body().clone())).await {
            Ok(Ok(response)) => {
                let (head, body) = response.into_parts();
                _ = timeout(DRAIN_WITHIN, Limited::new(body, DRAIN_BYTES).collect()).await;
                answer::read(head.status, &head.headers, now)
            }
            Ok(Err(error)) => unserved(failure::read(&error)),
            Err(_) => {
                unserved((Unavailability::Failing, Fault::new("timeout", "the destination did not answer in time")))
            }
        }
    }
}
