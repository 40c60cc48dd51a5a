//! Queued intake outside actix.

use std::net::IpAddr;

use bytes::Bytes;
use http::{Request, Response};
use http_body::Body;
use http_body_util::Full;

use super::Hookproof;

impl Hookproof {
    /// What [`Self::routes`] does, for axum, hyper or any other server that uses the `http` crate's types.
    ///
    /// Give it every request below `/webhooks`, whatever its method, with the body unread. The path names the source,
    /// with or without that prefix. `peer` is the other end of the connection, from which `server.trusted-proxies`
    /// leads to the sender. The work goes on if this future is dropped.
    ///
    /// ```no_run
    #[doc = include_str!("../../examples/axum.rs")]
    /// ```
    pub async fn answer<B>(&self, request: Request<B>, peer: Option<IpAddr>) -> Response<Full<Bytes>>
    where
        B: Body<Data = Bytes, Error: Send> + Send + 'static,
    {
        self.intake().answer(request, peer).await
    }
}
