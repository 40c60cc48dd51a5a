//! The admin API: `/v1/…` and `/metrics`, all behind one bearer token.

mod error;
mod json;
mod openapi;
pub mod operations;
mod pull;
mod pulled;
mod token;

use std::sync::Arc;

use actix_web::{HttpResponse, middleware::from_fn, web};
use futures_util::future::BoxFuture;
use hookproof_application::{delivery::Pull, operations::Operations};

pub use self::{
    error::{ApiError, ErrorBody, not_found},
    json::Json,
    token::AdminToken,
};

/// The admin API's routes, and what they work with.
pub struct Admin {
    /// What every request must bear.
    pub token: AdminToken,
    /// Serves pull consumers.
    pub pull: Arc<dyn Pull>,
    /// Serves operators.
    pub operations: Operations,
    /// Renders the metrics as OpenMetrics text.
    pub metrics: Box<dyn Fn() -> BoxFuture<'static, String> + Send + Sync>,
}

impl Admin {
    /// Mounts `/v1/…` and `/metrics`.
    pub fn mount(self: &Arc<Self>, config: &mut web::ServiceConfig) {
        let guarded = |path| {
            let token = self.token.clone();
            web::scope(path)
                .app_data(web::Data::from(self.clone()))
                .default_service(web::to(not_found))
                .wrap(from_fn(move |request, next| token.clone().guard(request, next)))
        };
        config.service(guarded("/metrics").service(web::resource("").get(metrics)));
        config.service(
            guarded("/v1")
                .configure(pull::mount)
                .configure(|config| operations::mount(config, &self.operations))
                .service(web::resource("/openapi.json").get(description)),
        );
    }
}

/// Read the metrics
#[utoipa::path(get, path = "/metrics", tag = "service", responses(
    (status = 200, description = "This instance's metrics", body = String, content_type = "application/openmetrics-text"),
))]
async fn metrics(admin: web::Data<Admin>) -> HttpResponse {
    let text = (admin.metrics)().await;
    HttpResponse::Ok().content_type("application/openmetrics-text; version=1.0.0; charset=utf-8").body(text)
}

/// Read this description
#[utoipa::path(get, path = "/v1/openapi.json", tag = "service", responses(
    (status = 200, description = "An OpenAPI document", body = Object),
))]
async fn description() -> HttpResponse {
    HttpResponse::Ok().json(openapi::document())
}
