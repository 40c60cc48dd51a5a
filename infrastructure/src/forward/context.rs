//! The headers that say whose event it is: the sender's kept ones, and hookproof's own.

use hookproof_domain::{queue::Delivery, request::Headers};
use hyper::{
    HeaderMap,
    header::{HeaderName, HeaderValue},
};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

/// What a sender's text must not bring into a header. Bytes outside ASCII are always escaped.
const ESCAPED: &AsciiSet = &ESCAPED_IN_QUERY.add(b'%');
/// A query is percent-encoded already, and reads the same with more of it escaped.
const ESCAPED_IN_QUERY: &AsciiSet = &CONTROLS.add(b' ');

/// A destination trusts these to be hookproof's. Standard Webhooks' libraries also read the `svix-` names.
const OWN_PREFIXES: [&str; 4] = ["webhook-", "svix-", "hookproof-", "proxy-"];
/// These say who is asking, or describe one connection and not the event.
const OWN_NAMES: [&str; 12] = [
    "authorization",
    "connection",
    "content-length",
    "cookie",
    "expect",
    "host",
    "http2-settings",
    "keep-alive",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// The kept headers that cannot be taken for hookproof's own.
pub(super) fn kept(headers: &Headers) -> HeaderMap {
    let mut kept = HeaderMap::new();
    for (name, value) in headers.iter().filter(|(name, _)| !is_own(name)) {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::from_bytes(value)) {
            kept.append(name, value);
        }
    }
    kept
}

/// The `hookproof-` headers.
pub(super) fn own(delivery: &Delivery) -> impl Iterator<Item = (&'static str, String)> {
    let attempt = delivery.attempts.to_string();
    let unsigned = delivery.unsigned.iter().map(Into::into).collect::<Vec<&str>>().join(",");
    let escaped = |text: Option<&str>, set| utf8_percent_encode(text.unwrap_or_default(), set).to_string();
    let headers = [
        ("hookproof-source", escaped(Some(&delivery.source), ESCAPED)),
        ("hookproof-event-id", escaped(Some(&delivery.event_id), ESCAPED)),
        ("hookproof-type", escaped(delivery.event_type.as_deref(), ESCAPED)),
        ("hookproof-subject", escaped(delivery.subject.as_deref(), ESCAPED)),
        ("hookproof-key-id", escaped(delivery.key_id(), ESCAPED)),
        ("hookproof-delivery-id", escaped(delivery.delivery_id(), ESCAPED)),
        ("hookproof-query", escaped(Some(delivery.query()), ESCAPED_IN_QUERY)),
        ("hookproof-attempt", attempt),
        ("hookproof-unsigned", unsigned),
    ];
    headers.into_iter().filter(|(_, value)| !value.is_empty())
}

fn is_own(name: &str) -> bool {
    // Servers that turn headers into variables read `a_b` and `a.b` as `a-b`.
    let name = name.to_ascii_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    OWN_NAMES.contains(&&*name) || OWN_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_kept_header_poses_as_one_of_ours_in_any_spelling() {
        let posing =
            ["Webhook-Id", "svix-signature", "hookproof_source", "HOOKPROOF.subject", "Host", "content_length"];
        let names = posing.into_iter().chain(["Transfer-Encoding", "Authorization", "X-Shop", "x-webhook-id"]);
        let kept = kept(&names.map(|name| (name, "value")).collect());
        assert_eq!(kept.keys().collect::<Vec<_>>(), ["x-shop", "x-webhook-id"]);
    }
}
