//! Ending the connection of a request whose body was refused.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use actix_web::{
    HttpResponse,
    body::{BodySize, BoxBody, MessageBody},
    http::{ConnectionType, StatusCode},
    web::Payload,
};
use bytes::Bytes;

/// Makes actix close the connection after `response` if the request's body has not all arrived.
///
/// Once a payload is dropped, actix reads a chunked body to its end, however far off that is. So the response holds
/// the payload until its own last byte.
pub(super) fn hang_up_after(mut response: HttpResponse, payload: Payload) -> HttpResponse {
    // A sender that is turned away for lack of room pauses anyway, and its listener then need not parse the rest.
    if response.status() == StatusCode::SERVICE_UNAVAILABLE {
        response.head_mut().set_connection_type(ConnectionType::Close);
    }
    response.map_body(|_, body| BoxBody::new(Holding { body, _payload: payload }))
}

struct Holding {
    body: BoxBody,
    _payload: Payload,
}

impl MessageBody for Holding {
    type Error = <BoxBody as MessageBody>::Error;

    fn size(&self) -> BodySize {
        self.body.size()
    }

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Bytes, Self::Error>>> {
        Pin::new(&mut self.body).poll_next(cx)
    }
}
