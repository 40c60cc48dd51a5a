//! Intake for a server that speaks in the `http` crate's types, such as axum or hyper.

use std::{net::IpAddr, pin::pin, sync::Arc};

use actix_web::{HttpResponse, body::MessageBody};
use bytes::Bytes;
use http::{HeaderName, HeaderValue, Request, Response, StatusCode};
use http_body::Body;
use http_body_util::{BodyExt, Full};
use percent_encoding::percent_decode_str;

use super::{
    Intake,
    head::{Head, PlainHead},
    respond,
};

impl<Tx: Clone + Send + Sync + 'static> Intake<Tx> {
    /// Answers a request to `/webhooks/{source}`, or to `/{source}` if a router has taken the prefix off.
    pub async fn answer<B>(self: Arc<Self>, request: Request<B>, peer: Option<IpAddr>) -> Response<Full<Bytes>>
    where
        B: Body<Data = Bytes, Error: Send> + Send + 'static,
    {
        let (parts, body) = request.into_parts();
        // hyper drops a handler whose sender hangs up, which must not cost the request its receipt.
        let answering = tokio::spawn(self.clone().answer_whole(PlainHead { parts, peer }, body));
        let failed = |_| plain(respond(None, self.receive.shed_unknown("the request's task ended early")));
        answering.await.unwrap_or_else(failed)
    }

    async fn answer_whole(self: Arc<Self>, head: PlainHead, body: impl Body<Data = Bytes>) -> Response<Full<Bytes>> {
        let mut payload = pin!(body.into_data_stream());
        let path = head.path().trim_start_matches('/');
        let name = path.strip_prefix("webhooks/").unwrap_or(path).trim_matches('/');
        let name = percent_decode_str(if name.is_empty() { "/webhooks" } else { name }).decode_utf8_lossy();
        let Some(source) = &self.receive.source(&name) else {
            return plain(respond(None, self.refuse_unknown(&name, &head, &mut payload).await));
        };
        let answer = match self.read(source, &head, &mut payload).await {
            Ok(webhook) => self.receive.receive(source, webhook, self.client_ip(&head)).await,
            Err(answer) => answer,
        };
        plain(respond(Some(source), answer))
    }
}

/// actix has types of its own, from an earlier release of the `http` crate.
fn plain(response: HttpResponse) -> Response<Full<Bytes>> {
    let (head, body) = response.into_parts();
    let mut plain = Response::new(Full::new(body.try_into_bytes().unwrap_or_default()));
    *plain.status_mut() = StatusCode::from_u16(head.status().as_u16()).unwrap_or(StatusCode::SERVICE_UNAVAILABLE);
    for (name, value) in head.headers() {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name.as_str()), HeaderValue::try_from(value.as_bytes())) {
            plain.headers_mut().append(name, value);
        }
    }
    plain
}
