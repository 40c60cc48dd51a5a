//! The admin API under the settings that are in force.

use std::{rc::Rc, sync::Arc};

use actix_web::{
    Scope,
    dev::{Extensions, ServiceRequest},
    error::{Error, ErrorNotFound},
    guard, web,
};

use super::Admin;

/// Gives the [`Admin`] of the moment; none while the settings have no token.
#[derive(Clone)]
pub struct CurrentAdmin(Arc<dyn Fn() -> Option<Arc<Admin>> + Send + Sync>);

impl CurrentAdmin {
    /// It asks `current` as each request begins.
    pub fn new(current: impl Fn() -> Option<Arc<Admin>> + Send + Sync + 'static) -> Self {
        Self(Arc::new(current))
    }

    /// A scope that matches no request while there is no token.
    pub(crate) fn scope(&self, path: &str) -> Scope {
        let current = self.0.clone();
        web::scope(path).guard(guard::fn_guard(move |_| current().is_some()))
    }

    /// The one that serves a request from start to end. The token may have gone since its scope matched.
    pub(crate) fn load(&self) -> Result<Arc<Admin>, Error> {
        (self.0)().ok_or_else(|| ErrorNotFound("not found"))
    }
}

/// Lets this request's handler take the value as `web::Data`.
pub(crate) fn provide<T: 'static>(request: &mut ServiceRequest, value: Arc<T>) {
    let mut data = Extensions::new();
    data.insert(web::Data::from(value));
    request.add_data_container(Rc::new(data));
}
