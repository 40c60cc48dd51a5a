//! A host that makes the inline call, with a handler that does nothing.

use actix_web::{App, HttpRequest, HttpServer, web};
use hookproof::{Hookproof, Settings};

use crate::{baseline, support::SECRET};

/// Serves until it is killed, on a pool like the baseline's.
pub async fn serve(url: &str, address: &str) {
    let settings = Settings::from_toml_with("", [("RECRUITMENT_WEBHOOK_SECRET", SECRET)]).unwrap();
    let hookproof = Hookproof::builder(&baseline::pool(url).await, settings).build().unwrap();
    let route = move |request: HttpRequest, payload: web::Payload| {
        let hookproof = hookproof.clone();
        async move { hookproof.receive_http("recruitment", &request, payload, async |_, _| Ok(())).await }
    };
    let app = move || App::new().default_service(web::to(route.clone()));
    HttpServer::new(app).bind(address).unwrap().run().await.unwrap();
}
