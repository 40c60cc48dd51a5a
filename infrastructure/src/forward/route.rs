//! The way to a destination, which changes with its proxy's file.

use std::sync::Arc;

use secrecy::ExposeSecret;
use url::Url;

use super::{client::Endpoint, proxy::Proxy};
use crate::{
    gateway::{Derived, LiveSecret},
    settings::{ForwardSettings, SettingsError},
};

pub(super) enum Route {
    Direct(Arc<Endpoint>),
    /// Each URL of the proxy gets connections of its own, so that one proxy never sees another's password.
    Proxied(Url, Derived<Endpoint>),
}

impl Route {
    pub(super) fn new(settings: &ForwardSettings) -> Result<Self, SettingsError> {
        let refuse = |problem| SettingsError::new(format!("{}.url", settings.key), problem);
        let route = match &settings.proxy {
            Some(proxy) => Self::Proxied(settings.url.clone(), Derived::new(LiveSecret::checked(proxy, Proxy::check)?)),
            None => Self::Direct(Arc::new(Endpoint::new(&settings.url, None).map_err(refuse)?)),
        };
        route.endpoint().map_err(refuse)?;
        Ok(route)
    }

    pub(super) fn endpoint(&self) -> Result<Arc<Endpoint>, String> {
        match self {
            Self::Direct(endpoint) => Ok(endpoint.clone()),
            Self::Proxied(url, endpoint) => {
                endpoint.current(|proxy| Endpoint::new(url, Some(Proxy::parse(proxy.text().expose_secret())?)))
            }
        }
    }
}
