//! An HTTP client that depends on nothing global.
//!
//! It is built on hyper, since reqwest takes a TLS provider only through a feature that makes a host's own
//! `Client::new()` panic.

use std::{error::Error, sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use http_body_util::Full;
use hyper::{
    HeaderMap, Method, Request, Response, Uri,
    body::Incoming,
    header::{ACCEPT, AUTHORIZATION, HeaderValue, USER_AGENT},
};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{self, Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use percent_encoding::percent_decode_str;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use url::{Position, Url};

/// Posts to one URL. It follows no redirect and uses no proxy, so events go only where told.
pub(super) struct Endpoint {
    client: Client<HttpsConnector<HttpConnector>, Full<Bytes>>,
    uri: Uri,
    /// Sent with every request, unless it has others of these names.
    headers: HeaderMap,
}

/// Below the five seconds after which common servers close an idle connection, so that no request races that close.
const IDLE_CONNECTIONS_LAST: Duration = Duration::from_millis(1500);
/// So that probes of a host that drops packets do not keep every slot until their time limit.
const CONNECT_WITHIN: Duration = Duration::from_secs(10);

impl Endpoint {
    /// Fails with what to tell the person who wrote the URL, which it never quotes.
    pub(super) fn new(url: &Url) -> Result<Self, String> {
        let without_credentials = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterQuery]);
        let uri = without_credentials.parse().map_err(|error| format!("cannot be called: {error}"))?;
        let tls = tls(url)
            .map_err(|error| format!("cannot be called: {error}; are the system's CA certificates installed?"))?;

        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_WITHIN));
        let connector =
            HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http().enable_http1().wrap_connector(tcp);
        let client = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_CONNECTIONS_LAST)
            .build(connector);

        let mut headers = HeaderMap::new();
        headers.insert(ACCEPT, HeaderValue::from_static("*/*"));
        headers.insert(USER_AGENT, HeaderValue::from_static(concat!("hookproof/", env!("CARGO_PKG_VERSION"))));
        headers.extend(basic_authorization(url).map(|value| (AUTHORIZATION, value)));
        Ok(Self { client, uri, headers })
    }

    /// Waits for the answer's head, with no time limit.
    pub(super) async fn post(&self, headers: HeaderMap, body: Bytes) -> Result<Response<Incoming>, legacy::Error> {
        let mut request = Request::new(Full::new(body));
        *request.method_mut() = Method::POST;
        *request.uri_mut() = self.uri.clone();
        *request.headers_mut() = self.headers.clone();
        request.headers_mut().extend(headers);
        self.client.request(request).await
    }
}

fn tls(url: &Url) -> Result<ClientConfig, Box<dyn Error>> {
    #[expect(deprecated, reason = "ring is the provider that the database drivers are built with")]
    let tls = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()?;
    let tls = match url.scheme() {
        "https" => tls.with_platform_verifier()?,
        // Plain HTTP must work in an image that has no certificates.
        _ => tls.with_root_certificates(RootCertStore::empty()),
    };
    Ok(tls.with_no_client_auth())
}

fn basic_authorization(url: &Url) -> Option<HeaderValue> {
    if url.username().is_empty() && url.password().is_none() {
        return None;
    }
    let credentials = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let credentials: Vec<u8> = percent_decode_str(&credentials).collect();
    let mut value = HeaderValue::try_from(format!("Basic {}", BASE64_STANDARD.encode(credentials))).ok()?;
    value.set_sensitive(true);
    Some(value)
}
