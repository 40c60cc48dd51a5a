//! A host application that mounts hookproof's routes on its own MySQL pool, and handles every event.

use std::net::SocketAddr;

use actix_web::{App, HttpServer, dev::ServerHandle};
use hookproof::{Delivery, HandlerError, Hookproof, Running, Settings, Transaction, sea_orm};

use crate::support::{Database, SECRET};

pub struct Embedded {
    pub address: SocketAddr,
    server: ServerHandle,
    _running: Running,
}

impl Embedded {
    pub async fn on(db: &Database) -> Self {
        let pool = sea_orm::Database::connect(db.url()).await.unwrap();
        let settings = Settings::from_toml_with("", [("RECRUITMENT_WEBHOOK_SECRET", SECRET)]).unwrap();
        let handler = async |_: Transaction, _: Delivery| Ok::<_, HandlerError>(());
        let hookproof = Hookproof::builder(&pool, settings).on_any("recruitment", handler).build().unwrap();
        hookproof.migrate().await.unwrap();
        let _running = hookproof.start();
        let app = move || App::new().configure(hookproof.routes());
        let server = HttpServer::new(app).workers(1).disable_signals().bind("127.0.0.1:0").unwrap();
        let address = server.addrs()[0];
        let server = server.run();
        let this = Self { address, server: server.handle(), _running };
        tokio::spawn(server);
        this
    }
}

impl Drop for Embedded {
    fn drop(&mut self) {
        drop(self.server.stop(false));
    }
}
