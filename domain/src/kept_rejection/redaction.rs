//! What is taken out of a request before it is kept.
//!
//! The source's scheme may itself be the mistake, so everything else stays, whether or not that scheme reads it.

use sha2::{Digest, Sha256};
use strum::VariantArray;

use crate::{
    crypto::{Encoding, WebhookSignature},
    request::{Headers, WebhookRequest},
    scheme::{Place, Scheme, Selector, Sensitive},
    verification::Reader,
};

/// The ways of HTTP authentication whose value opens any request.
const REUSABLE: [&str; 2] = ["basic", "bearer"];

/// The request without its cookies and credentials, and the digests of the credentials.
pub(super) fn redact(request: &WebhookRequest, scheme: Option<&Scheme>) -> (WebhookRequest, Headers) {
    let mut digests = Vec::new();
    let mut headers = Vec::new();
    for (name, value) in request.headers().iter() {
        match Sensitive::of(name) {
            Some(Sensitive::Cookie) => {}
            Some(Sensitive::Credential) if !scheme.is_some_and(|scheme| needs_header(scheme, name, value)) => {
                digests.push((name.to_owned(), digest(value)));
            }
            _ => headers.push((name, value)),
        }
    }
    let mut query = Vec::new();
    for pair in request.query().split('&') {
        let (name, value) = form_urlencoded::parse(pair.as_bytes()).next().unwrap_or_default();
        match Sensitive::of(&name).filter(|_| !scheme.is_some_and(|scheme| needs_parameter(scheme, &name))) {
            Some(Sensitive::Cookie) => {}
            Some(Sensitive::Credential) => {
                let name: String = form_urlencoded::byte_serialize(name.as_bytes()).collect();
                digests.push((format!("?{name}"), digest(value.as_bytes())));
            }
            _ => query.push(pair),
        }
    }
    let kept = WebhookRequest::new(headers.into_iter().collect(), request.body().clone());
    (kept.with_method(request.method()).with_query(query.join("&")), digests.into_iter().collect())
}

fn digest(value: &[u8]) -> String {
    hex::encode(Sha256::digest(value))
}

/// Whether a header that is named like a credential holds something that the scheme verifies with.
fn needs_header(scheme: &Scheme, name: &str, value: &[u8]) -> bool {
    let is_in = |field: &Selector| field.headers().any(|own| own.eq_ignore_ascii_case(name));
    if is_in(&scheme.definition.signature.from) {
        return is_signature(scheme, name, value);
    }
    !name.ends_with("authorization") && scheme.definition.event_fields().any(is_in)
}

/// A signed URL verifies only with its whole query.
fn needs_parameter(scheme: &Scheme, name: &str) -> bool {
    let mut places = scheme.definition.event_fields().flat_map(Selector::places);
    scheme.needs_public_url() || places.any(|place| matches!(place, Place::Query(own) if own == name))
}

/// Whether one line of the signature's header has the form of a signature, and so is no token sent there by mistake.
fn is_signature(scheme: &Scheme, name: &str, value: &[u8]) -> bool {
    let rule = &scheme.definition.signature;
    let starts_with =
        |text: &[u8], word: &str| text.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()));
    if REUSABLE.iter().any(|word| starts_with(value, word) && !starts_with(rule.prefix.as_bytes(), word)) {
        return false;
    }
    // After a prefix, another encoding is a likelier mistake than a token.
    let encodings = if rule.prefix.is_empty() { std::slice::from_ref(&rule.encoding) } else { Encoding::VARIANTS };
    let alone = WebhookRequest::new(Headers::from_iter([(name, value)]), Vec::new());
    let reader = Reader::new(scheme, &alone);
    reader.items().into_iter().flatten().any(|item| {
        scheme.signature_methods.iter().any(|method| {
            let text = item.strip_prefix(method.prefix.as_bytes()).or(rule.prefix_optional.then_some(item));
            let mut decoded =
                encodings.iter().filter_map(|encoding| WebhookSignature::decode(text?.trim_ascii_start(), *encoding));
            decoded.any(|signature| method.algorithm.signature_bytes().contains(&signature.expose().len()))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(headers: &Headers) -> Vec<&str> {
        headers.iter().map(|(name, _)| name).collect()
    }

    #[test]
    fn credentials_become_digests_and_cookies_go() {
        let headers = [("X-Shop", "a"), ("Cookie", "b"), ("Authorization", "abc"), ("X-Other-Signature", "d")];
        let request = WebhookRequest::new(headers.into_iter().collect(), "{}").with_query("a=%41&&api%5Ftoken=%61bc&b");

        let (kept, digests) = redact(&request, None);

        assert_eq!(names(kept.headers()), ["x-shop", "x-other-signature"]);
        assert_eq!(kept.query(), "a=%41&&b");
        let abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        assert_eq!(digests, Headers::from_iter([("authorization", abc), ("?api_token", abc)]));
    }

    #[test]
    fn a_signed_query_stays_whole() {
        let request = WebhookRequest::new(Headers::default(), "").with_query("token=abc");
        assert_eq!(redact(&request, Scheme::preset("twilio").as_deref()).0.query(), "token=abc");
        assert_eq!(redact(&request, Scheme::preset("stripe").as_deref()).0.query(), "");
    }

    #[test]
    fn only_a_signature_stays_in_authorization() {
        let hex = "5a".repeat(32);
        for (rule, value, stays) in [
            (r#"prefix = "HMAC ""#, format!("HMAC {hex}"), true),
            (r#"prefix = "HMAC ""#, format!("HMAC {}=", "A".repeat(43)), true),
            (r#"prefix = "HMAC ""#, "HMAC a-password".into(), false),
            (r#"prefix = "HMAC ""#, format!("Token {hex}"), false),
            (r#"prefix = "Bearer ""#, format!("Bearer {hex}"), true),
            (r#"prefix = "Bearer ""#, "Bearer a-token".into(), false),
            (r#"separator = " ""#, hex.clone(), true),
            (r#"separator = " ""#, format!("bearer {hex}"), false),
            (r#"separator = " ""#, "Basic YTpi".into(), false),
        ] {
            let signature = format!(r#"signature = {{ from = "header:Authorization", encoding = "hex", {rule} }}"#);
            let definition = toml::from_str(&format!("signed = \"{{body}}\"\nid = \"body:id\"\n{signature}"));
            let scheme = Scheme::new("own", definition.unwrap()).unwrap();
            let request = WebhookRequest::new(Headers::from_iter([("Authorization", &value)]), "{}");

            let (kept, digests) = redact(&request, Some(&scheme));

            assert_eq!(kept.headers().first("authorization").is_some(), stays, "{rule}: {value}");
            assert_eq!(digests.first("authorization").is_none(), stays, "{rule}: {value}");
        }
    }
}
