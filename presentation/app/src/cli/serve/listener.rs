//! One HTTP listener, and how it stops without cutting a request off.

use std::{
    net::{SocketAddr, TcpListener},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use actix_http::{HttpService, error::DispatchError};
use actix_service::{ServiceFactoryExt, map_config};
use actix_web::{
    App,
    dev::{AppConfig, Server, ServerHandle, Service, fn_service},
    http::ConnectionType,
    web::ServiceConfig,
};
use anyhow::Context;
use futures_util::TryFutureExt;
use tokio::net::{TcpSocket, TcpStream};

use super::paced::{Connections, Controls, Paced};
use crate::cli::half_the_cores;

/// A running HTTP server.
pub struct Listener {
    /// Where it listens, with the port that the system chose for port 0.
    pub address: SocketAddr,
    server: ServerHandle,
    socket: TcpListener,
    closing: Arc<AtomicBool>,
}

/// What becomes of a request whose client closes its side of the connection.
#[derive(Clone, Copy, PartialEq)]
pub enum OnClose {
    /// It runs on, so that it gets its receipt, and a client that still reads gets the answer.
    Finish,
    /// It is dropped, so that a long poll claims no events for nobody.
    Drop,
}

/// Long enough for a busy connection to make one more request, and be told that it was the last.
const LAST_CALL: Duration = Duration::from_millis(250);
/// How long requests in flight get to finish.
const FINISH_SECONDS: u64 = 20;
/// How long the rest of a refused body is discarded, so that closing does not reset the answer away.
const LINGER: Duration = Duration::from_secs(1);

impl Listener {
    /// Binds the address that the settings give under `key`, and serves the routes.
    pub fn start(
        key: &str,
        address: SocketAddr,
        keep_alive: Duration,
        on_close: OnClose,
        routes: impl Fn(&mut ServiceConfig) + Clone + Send + 'static,
    ) -> anyhow::Result<Self> {
        let socket = bind(address).with_context(|| {
            let variable = key.to_uppercase().replace('.', "__");
            format!("cannot listen on {address} (choose another address with {key} or HOOKPROOF_{variable})")
        })?;
        let closing = Arc::new(AtomicBool::new(false));
        let flag = closing.clone();
        let app = move || {
            let flag = flag.clone();
            App::new().configure(routes.clone()).wrap_fn(move |mut request, service| {
                let flag = flag.clone();
                let controls = request.conn_data::<Controls>().cloned();
                controls.iter().for_each(|controls| controls.begin(&mut request));
                service.call(request).map_ok(move |mut response| {
                    controls.inspect(|controls| controls.finish(response.response().head()));
                    if flag.load(Ordering::Relaxed) {
                        response.response_mut().head_mut().set_connection_type(ConnectionType::Close);
                    }
                    response
                })
            })
        };
        // What `HttpServer` sets up, but for the paced socket, which it has no hook for.
        let builder = Server::build().workers(half_the_cores()).disable_signals().shutdown_timeout(FINISH_SECONDS);
        let stopping = builder.graceful_shutdown_signal();
        let connections = Arc::new(Connections::default());
        let service = move || {
            let connections = connections.clone();
            let stopping = stopping.clone();
            let http = HttpService::build()
                .graceful_shutdown_signal(move || {
                    let stopping = stopping.clone();
                    async move { stopping.notified().await }
                })
                .keep_alive(keep_alive)
                .h1_allow_half_closed(on_close == OnClose::Finish)
                .client_disconnect_timeout(LINGER)
                .on_connect_ext(|socket: &Paced, data| _ = data.insert(socket.controls.clone()))
                .h1(map_config(app(), |()| AppConfig::default()));
            fn_service(move |stream: TcpStream| {
                let peer = stream.peer_addr().ok();
                let paced = stream.set_nodelay(true).map(|()| (Paced::new(stream, connections.admit()), peer));
                std::future::ready(paced.map_err(DispatchError::from))
            })
            .and_then(http)
        };
        let server = builder.listen(key, socket.try_clone()?, service)?.run();
        let listener = Self { address: socket.local_addr()?, server: server.handle(), socket, closing };
        tokio::spawn(server.map_err(|error| tracing::error!(%error, "the listener failed")));
        Ok(listener)
    }

    /// Refuses new connections, retires the open ones and waits for their requests.
    ///
    /// actix's own stop drops a request that has arrived but is not yet parsed. So the door is shut first, then each
    /// answer closes its connection, and only after that is actix stopped.
    pub async fn stop(self) {
        refuse_connections(self.socket);
        self.closing.store(true, Ordering::Relaxed);
        tokio::time::sleep(LAST_CALL).await;
        self.server.stop(true).await;
    }
}

fn bind(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(4096)?.into_std()
}

/// While actix holds the socket open, the kernel would go on accepting connections that nobody will read.
fn refuse_connections(socket: TcpListener) {
    #[cfg(unix)]
    {
        // Where a listening socket cannot be shut down, it closes when actix stops.
        let _ = std::net::TcpStream::from(std::os::fd::OwnedFd::from(socket)).shutdown(std::net::Shutdown::Both);
    }
    #[cfg(not(unix))]
    drop(socket);
}
