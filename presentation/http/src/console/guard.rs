//! What every response of the console carries, and the first check on every change.

use actix_web::{
    Error, HttpRequest,
    body::BoxBody,
    dev::{ServiceRequest, ServiceResponse},
    http::header::{HeaderName, HeaderValue},
    middleware::Next,
};

use super::{link::Link, problem::Problem, view::layout};

/// No script runs and no inline style applies, so even markup that escaped its quoting could do nothing.
const POLICY: &str =
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

const HEADERS: [(&str, &str); 7] = [
    ("content-security-policy", POLICY),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-robots-tag", "noindex"),
];

/// Refuses changes that the browser says another origin asked for, and adds the headers.
///
/// A strict cookie is not enough: to a cookie, another port or a sibling domain is the same site.
pub(super) async fn guard(request: ServiceRequest, next: Next<BoxBody>) -> Result<ServiceResponse, Error> {
    let mut response = if !request.method().is_safe() && from_this_origin(request.request()) == Some(false) {
        let page = Problem::foreign_form().into_page();
        let refusal = layout::respond(&Link::root(request.request()), None, page);
        request.into_response(refusal)
    } else {
        next.call(request).await?
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    Ok(response)
}

/// Whether the console's own pages, or the operator directly, caused the request. Browsers say so only over HTTPS
/// and on loopback.
pub(super) fn from_this_origin(request: &HttpRequest) -> Option<bool> {
    request.headers().get("sec-fetch-site").map(|site| site == "same-origin" || site == "none")
}
