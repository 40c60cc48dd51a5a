//! The operators' console: pages rendered on the server, with no script and nothing fetched from elsewhere.

mod guard;
mod link;
mod pages;
mod problem;
mod session;
mod sign_in;
mod view;
mod visit;

use std::sync::Arc;

use actix_web::{
    Error, HttpRequest, HttpResponse, Resource,
    body::BoxBody,
    dev::{ServiceRequest, ServiceResponse},
    middleware::{Next, from_fn},
    web,
};
use hookproof_application::{operations::Operations, readiness::Readiness};

use self::{
    link::{Link, ROOT, see_other},
    pages::{body, changes, event, events, overview, receipt, receipts},
    problem::Problem,
    visit::Visit,
};
use crate::admin::{AdminToken, CurrentAdmin, provide};

struct Console {
    operations: Operations,
    token: AdminToken,
    readiness: Arc<Readiness>,
}

/// Mounts the console at `/console`. It has its own sign-in, so it belongs outside the API's bearer check.
pub fn mount(config: &mut web::ServiceConfig, admin: CurrentAdmin, readiness: Arc<Readiness>) {
    let scope = admin.scope(ROOT);
    let open = move |request, next| open(admin.clone(), readiness.clone(), request, next);
    let console = scope
        .wrap(from_fn(open))
        .wrap(from_fn(guard::guard))
        .service(asset("/console.css", "text/css; charset=utf-8", include_str!("assets/console.css")))
        .service(asset("/icon.svg", "image/svg+xml", include_str!("assets/icon.svg")))
        .service(web::resource("/sign-in").get(sign_in::form).post(sign_in::sign_in))
        .service(web::resource("/sign-out").post(sign_in::sign_out))
        .service(web::resource(["", "/"]).get(async |visit: Visit| visit.show(overview::page(&visit)).await))
        .service(web::resource("/receipts").get(async |visit: Visit| visit.show(receipts::page(&visit)).await))
        .service(web::resource("/receipts/{id}").get(async |visit: Visit| visit.show(receipt::page(&visit)).await))
        .service(web::resource("/events").get(async |visit: Visit| visit.show(events::page(&visit)).await))
        .service(web::resource("/events/{id}").get(async |visit: Visit| visit.show(event::page(&visit)).await))
        .service(web::resource("/events/{id}/body").get(body::download))
        .service(web::resource("/events/{id}/replay").post(changes::replay))
        .service(web::resource("/events/{id}/discard").post(changes::discard))
        // A route and not a default service, since links take their prefix from the route that matched.
        .service(web::resource("/{rest:.*}").to(not_found));
    config.service(console);
}

/// Leads to the console, for the root of a port that has no other page.
pub async fn entrance(request: HttpRequest) -> HttpResponse {
    see_other(Link::root(&request))
}

/// Gives the request the console of the settings that are in force.
async fn open(
    admin: CurrentAdmin,
    readiness: Arc<Readiness>,
    mut request: ServiceRequest,
    next: Next<BoxBody>,
) -> Result<ServiceResponse, Error> {
    let admin = admin.load()?;
    let console = Console { operations: admin.operations.clone(), token: admin.token.clone(), readiness };
    provide(&mut request, Arc::new(console));
    next.call(request).await
}

fn asset(path: &str, media_type: &'static str, content: &'static str) -> Resource {
    web::resource(path).get(move || async move { HttpResponse::Ok().content_type(media_type).body(content) })
}

async fn not_found(visit: Visit) -> HttpResponse {
    visit.refuse(Problem::not_found("There is no such page", "Start again from the overview."))
}
