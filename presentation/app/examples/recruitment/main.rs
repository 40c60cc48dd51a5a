//! A recruitment backend that records contact events in a table of its own, each exactly once.
//!
//! `POST /webhooks/recruitment` queues an event, and a handler records it. `POST /inline/recruitment` records it
//! before answering. It takes its database from `DATABASE_URL`, and the rest from hookproof's settings.

mod contact_event;
mod migration;

use std::time::Duration;

use actix_web::{App, HttpRequest, HttpServer, Responder, web};
use anyhow::Context;
use hookproof::{
    Delivery, HandlerError, Hookproof, Settings, Transaction,
    sea_orm::{ActiveValue::Set, Database, EntityTrait},
};
use sea_orm_migration::MigratorTrait;
use serde::Deserialize;

#[derive(Deserialize)]
struct Contact {
    candidate_id: Option<String>,
}

#[actix_web::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().with_env_filter("info,sqlx=warn").with_writer(std::io::stderr).init();
    let database = Database::connect(std::env::var("DATABASE_URL").context("DATABASE_URL")?).await?;
    let settings = Settings::load(None)?;
    let listen = settings.server.listen;

    let hookproof = Hookproof::builder(&database, settings)
        .on("recruitment", "contact.created", record)
        .on("recruitment", "contact.updated", record)
        // Without this, an event of another type would be retried and end up dead.
        .on_any("recruitment", async |_, _| Ok(()))
        .time_limit(Duration::from_secs(5))
        .build()?;
    migration::Migrator::up(&database, None).await?;
    hookproof.migrate().await?;

    let running = hookproof.start();
    let app = move || {
        App::new()
            .app_data(web::Data::new(hookproof.clone()))
            .configure(hookproof.routes())
            .configure(hookproof.health_routes())
            .route("/inline/recruitment", web::post().to(record_inline))
    };
    HttpServer::new(app).bind(listen)?.run().await?;
    running.shutdown().await;
    Ok(())
}

async fn record_inline(hookproof: web::Data<Hookproof>, request: HttpRequest, body: web::Payload) -> impl Responder {
    hookproof.receive_http("recruitment", &request, body, record).await
}

/// The table has no unique key on the event: the row commits with the event's completion, which happens once.
async fn record(transaction: Transaction, event: Delivery) -> Result<(), HandlerError> {
    let contact: Contact = event.json().map_err(|_| HandlerError::give_up("not_a_contact"))?;
    let row = contact_event::ActiveModel {
        event_id: Set(event.event_id.clone()),
        kind: Set(event.event_type.clone()),
        candidate_id: Set(contact.candidate_id),
        ..Default::default()
    };
    contact_event::Entity::insert(row).exec(&transaction).await?;
    Ok(())
}
