//! The least that mounts hookproof in an actix app and handles its events.

use actix_web::{App, HttpServer};
use hookproof::{Hookproof, Settings, sea_orm::Database};

#[actix_web::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let database = Database::connect(std::env::var("DATABASE_URL")?).await?;
    let hookproof = Hookproof::builder(&database, Settings::load(None)?)
        .on("recruitment", "contact.created", async |_transaction, event| {
            // What is written through the transaction commits with the event's completion.
            println!("{} has {} bytes", event.event_id, event.body().len());
            Ok(())
        })
        .build()?;
    hookproof.migrate().await?;
    let running = hookproof.start();
    HttpServer::new(move || App::new().configure(hookproof.routes())).bind("127.0.0.1:8080")?.run().await?;
    running.shutdown().await;
    Ok(())
}
