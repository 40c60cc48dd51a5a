//! The least that mounts hookproof in an axum app and handles its events.

use axum::{Router, extract::ConnectInfo, extract::Request, routing::any};
use hookproof::{Hookproof, Settings, sea_orm::Database};
use std::net::SocketAddr;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let database = Database::connect(std::env::var("DATABASE_URL")?).await?;
    let hookproof = Hookproof::builder(&database, Settings::load(None)?)
        .on("recruitment", "contact.created", async |_transaction, event| {
            println!("{} has {} bytes", event.event_id, event.body().len());
            Ok(())
        })
        .build()?;
    hookproof.migrate().await?;
    let running = hookproof.start();
    let hooks = async move |peer: ConnectInfo<SocketAddr>, sent: Request| hookproof.answer(sent, Some(peer.ip())).await;
    let app = Router::new().nest_service("/webhooks", any(hooks)).into_make_service_with_connect_info::<SocketAddr>();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:8080").await?;
    axum::serve(listener, app).with_graceful_shutdown(async { _ = tokio::signal::ctrl_c().await }).await?;
    running.shutdown().await;
    Ok(())
}
