//! The admin API's description, generated from its routes.

use utoipa::{
    OpenApi,
    openapi::{
        self,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};

use super::{ErrorBody, operations, pull};

#[derive(OpenApi)]
#[openapi(
    info(title = "hookproof admin API", description = "Pull events, and look into receipts and events."),
    paths(super::metrics, super::description),
    components(schemas(ErrorBody)),
    security(("token" = []))
)]
struct ApiDoc;

pub(super) fn document() -> openapi::OpenApi {
    let mut document = ApiDoc::openapi().merge_from(pull::ApiDoc::openapi()).merge_from(operations::ApiDoc::openapi());
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    document
}
