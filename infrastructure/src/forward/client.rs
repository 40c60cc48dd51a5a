//! An HTTP client that depends on nothing global.

use std::{error::Error, sync::Arc, time::Duration};

use reqwest::{Client, redirect::Policy};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

use crate::settings::ForwardSettings;

/// Below the five seconds after which common servers close an idle connection, so that no request races that close.
const IDLE_CONNECTIONS_LAST: Duration = Duration::from_millis(1500);

/// A client with its own TLS provider. It follows no redirect and uses no proxy, so events go only where told.
pub(super) fn build(settings: &ForwardSettings) -> Result<Client, Box<dyn Error>> {
    #[expect(deprecated, reason = "ring is the provider that the database drivers are built with")]
    let tls = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()?;
    let tls = match settings.url.scheme() {
        "https" => tls.with_platform_verifier()?,
        // Plain HTTP must work in an image that has no certificates.
        _ => tls.with_root_certificates(RootCertStore::empty()),
    };
    let client = Client::builder()
        .tls_backend_preconfigured(tls.with_no_client_auth())
        .no_proxy()
        .redirect(Policy::none())
        .timeout(settings.timeout)
        .pool_idle_timeout(IDLE_CONNECTIONS_LAST)
        .user_agent(concat!("hookproof/", env!("CARGO_PKG_VERSION")));
    Ok(client.build()?)
}
