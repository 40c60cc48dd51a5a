//! What intake reads of a request before its body, whichever server parsed it.

use std::net::IpAddr;

use actix_web::{
    HttpRequest,
    http::header::{CONTENT_LENGTH, HeaderValue, X_FORWARDED_FOR},
};

/// A request's line, headers and peer.
pub trait Head {
    /// The method, as sent.
    fn method(&self) -> &str;
    /// The path, as sent.
    fn path(&self) -> &str;
    /// The query, without its `?`.
    fn query(&self) -> &str;
    /// Every header. Those of one name are in the order in which they came.
    fn headers(&self) -> impl Iterator<Item = (&str, &[u8])>;
    /// The value of `Content-Length`.
    fn content_length(&self) -> Option<&str>;
    /// Each `X-Forwarded-For` line.
    fn forwarded_for(&self) -> impl DoubleEndedIterator<Item = &[u8]>;
    /// The other end of the connection.
    fn peer(&self) -> Option<IpAddr>;
}

/// The head of an [`http::Request`].
pub(super) struct PlainHead {
    pub(super) parts: http::request::Parts,
    pub(super) peer: Option<IpAddr>,
}

impl Head for HttpRequest {
    fn method(&self) -> &str {
        self.head().method.as_str()
    }

    fn path(&self) -> &str {
        self.uri().path()
    }

    fn query(&self) -> &str {
        self.query_string()
    }

    fn headers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.head().headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes()))
    }

    fn content_length(&self) -> Option<&str> {
        self.head().headers.get(CONTENT_LENGTH)?.to_str().ok()
    }

    fn forwarded_for(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.head().headers.get_all(X_FORWARDED_FOR).map(HeaderValue::as_bytes)
    }

    fn peer(&self) -> Option<IpAddr> {
        self.peer_addr().map(|peer| peer.ip())
    }
}

impl Head for PlainHead {
    fn method(&self) -> &str {
        self.parts.method.as_str()
    }

    fn path(&self) -> &str {
        self.parts.uri.path()
    }

    fn query(&self) -> &str {
        self.parts.uri.query().unwrap_or_default()
    }

    fn headers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.parts.headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes()))
    }

    fn content_length(&self) -> Option<&str> {
        self.parts.headers.get(http::header::CONTENT_LENGTH)?.to_str().ok()
    }

    fn forwarded_for(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.parts.headers.get_all("x-forwarded-for").iter().map(http::HeaderValue::as_bytes)
    }

    fn peer(&self) -> Option<IpAddr> {
        self.peer
    }
}
