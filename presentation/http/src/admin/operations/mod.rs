//! The admin API's routes for receipts, events and tenants.

mod events;
mod exchange;
mod parameters;
mod receipts;
mod tenants;

use actix_web::web::{ServiceConfig, resource};
use utoipa::OpenApi;

/// The description of these routes.
#[derive(OpenApi)]
#[openapi(paths(
    receipts::overview,
    receipts::list,
    receipts::export,
    receipts::stats,
    receipts::show,
    receipts::explain,
    receipts::recover,
    events::list,
    events::export,
    events::show,
    events::body,
    events::replay,
    events::discard,
    events::erase,
    tenants::set,
    tenants::remove,
))]
pub struct ApiDoc;

/// Mounts the routes in the scope `/v1`, which checks the token and provides the operations.
pub fn mount(config: &mut ServiceConfig) {
    config
        .service(resource("/overview").get(receipts::overview))
        .service(resource("/receipts").get(receipts::list))
        .service(resource("/receipts/export").get(receipts::export))
        .service(resource("/receipts/stats").get(receipts::stats))
        .service(resource("/receipts/recover").post(receipts::recover))
        .service(resource("/receipts/{id}").get(receipts::show))
        .service(resource("/receipts/{id}/explain").get(receipts::explain))
        .service(resource("/sources/{source}/tenants/{tenant}").put(tenants::set).delete(tenants::remove))
        .service(resource("/events").get(events::list))
        .service(resource("/events/export").get(events::export))
        .service(resource("/events/replay").post(events::replay))
        .service(resource("/events/discard").post(events::discard))
        .service(resource("/events/erase").post(events::erase))
        .service(resource("/events/{id}").get(events::show))
        .service(resource("/events/{id}/body").get(events::body));
}
