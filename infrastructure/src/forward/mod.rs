//! Forwarding events over HTTP, signed by Standard Webhooks.

mod client;
mod request;

use std::{error::Error, time::Duration};

use async_trait::async_trait;
use hookproof_domain::{
    clock::Timestamp,
    queue::{Delivery, Destination, Fault, Forwarded},
    source::SourceName,
};
use reqwest::{Client, Response, StatusCode};
use url::Url;

use self::request::Requests;
use crate::{
    gateway::LiveSecret,
    settings::{ForwardSettings, SettingsError},
};

/// Posts each event to a URL. No fault holds the URL, which may carry credentials, or anything of a response's body.
pub struct HttpDestination {
    client: Client,
    url: Url,
    requests: Requests,
}

/// A response's body is read only so that its connection can be used again, and within these bounds.
const DRAIN_BYTES: usize = 64 << 10;
const DRAIN_WITHIN: Duration = Duration::from_secs(1);

impl HttpDestination {
    /// Reads the secret and, for `https`, the system's root certificates. It connects when first used.
    pub fn new(source: &SourceName, settings: &ForwardSettings) -> Result<Self, SettingsError> {
        let requests = Requests::new(LiveSecret::forward_secret(&settings.secret)?);
        let client = client::build(settings).map_err(|error| {
            let problem = format!("cannot be called: {error}; are the system's CA certificates installed?");
            SettingsError::new(format!("sources.{source}.forward.url"), problem)
        })?;
        Ok(Self { client, url: settings.url.clone(), requests })
    }
}

#[async_trait]
impl Destination for HttpDestination {
    async fn send(&self, delivery: &Delivery, now: Timestamp) -> Forwarded {
        let headers = match self.requests.headers(delivery, now) {
            Ok(headers) => headers,
            Err(error) => return Forwarded::Unavailable(Fault::new("signing", &error.to_string())),
        };
        match self.client.post(self.url.clone()).headers(headers).body(delivery.body().clone()).send().await {
            Ok(response) => {
                let status = response.status();
                _ = tokio::time::timeout(DRAIN_WITHIN, drain(response)).await;
                answered(status)
            }
            Err(error) => unanswered(&error.without_url()),
        }
    }
}

async fn drain(mut response: Response) {
    let mut bytes = 0;
    while bytes < DRAIN_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        bytes += chunk.len();
    }
}

fn answered(status: StatusCode) -> Forwarded {
    let fault =
        |note| Fault::new(&format!("http_{}", status.as_u16()), &format!("the destination answered {status}{note}"));
    match status.as_u16() {
        200..300 => Forwarded::Accepted,
        300..400 => Forwarded::Failed(fault("; redirects are not followed")),
        410 | 422 => Forwarded::Refused(fault("")),
        429 | 502..=504 => Forwarded::Unavailable(fault("")),
        _ => Forwarded::Failed(fault("")),
    }
}

fn unanswered(error: &reqwest::Error) -> Forwarded {
    let causes = std::iter::successors(Some(error as &dyn Error), |error| (*error).source());
    let cause = causes.last().unwrap_or(error);
    Forwarded::Unavailable(match (error.is_timeout(), error.is_connect()) {
        (true, _) => Fault::new("timeout", "the destination did not answer in time"),
        (_, true) => Fault::new("connect", &format!("cannot connect to the destination: {cause}")),
        _ => Fault::new("connection", &format!("the destination broke off: {cause}")),
    })
}
