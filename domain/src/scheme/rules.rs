//! The tables within a scheme's definition.

use serde::Deserialize;

use super::{Pattern, Selector};
use crate::crypto::{Algorithm, Encoding, KeyFormat};

/// Where the signatures are, and how they are written.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct SignatureRule {
    /// The header or body fields.
    pub from: Selector,
    /// The encoding of the value as a whole, if it has one.
    pub wrapped: Option<Encoding>,
    /// What divides the value into items.
    pub separator: Option<char>,
    /// An item that must be among them, such as a version.
    pub marker: Option<String>,
    /// What an item that is a signature starts with.
    #[serde(default)]
    pub prefix: String,
    /// Whether a signature may come without the prefix.
    #[serde(default)]
    pub prefix_optional: bool,
    /// The encoding of one signature.
    pub encoding: Encoding,
}

/// A second kind of signature in the same header.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Alternative {
    /// What makes these signatures.
    pub algorithm: Algorithm,
    /// How their secrets are written. The prefix tells them from the scheme's other secrets.
    pub key: KeyFormat,
    /// What an item that is such a signature starts with.
    pub prefix: String,
}

/// Where the signed time is, and whether step 2 judges it.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct TimestampRule {
    /// The field.
    pub from: Selector,
    /// A second field that must hold the same text.
    pub repeated_in: Option<Selector>,
    /// How it is written.
    #[serde(default)]
    pub unit: TimeUnit,
    /// False for a sender that may retry with the original time.
    #[serde(default = "yes")]
    pub check: bool,
}

/// How a time is written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TimeUnit {
    /// Unix seconds.
    #[default]
    Seconds,
    /// Unix milliseconds.
    Milliseconds,
    /// A date and time with an offset.
    Rfc3339,
}

/// A field that names the subject in events of some types, and something else in others.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct TypedSubject {
    /// The types.
    #[serde(rename = "type")]
    pub event_type: Pattern,
    /// The field.
    pub from: Selector,
}

/// How a sender spells the URL that it signs.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct UrlRules {
    /// Whether the URL may be signed with or without its port.
    pub port_optional: bool,
    /// The characters whose percent escapes are decoded before signing.
    pub decode: String,
    /// The query parameter that, when present, holds the body's hex SHA-256 in place of `{form}`.
    pub body_digest_parameter: Option<String>,
}

/// What a well-signed body must be. Each rule implies `json`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct PayloadRules {
    /// It is JSON.
    pub json: bool,
    /// It has an id.
    pub require_id: bool,
    /// Its type is a string.
    pub require_type: bool,
    /// Its id equals this required field.
    pub id_equals: Option<Selector>,
}

/// A request by which a sender tests the endpoint, and its answer.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Handshake {
    /// The field that marks the request.
    pub when: Selector,
    /// That field's value; any, if left out.
    pub equals: Option<String>,
    /// A field that only events have.
    pub unless: Option<Selector>,
    /// Whether it is answered without a signature.
    #[serde(default)]
    pub unsigned: bool,
    /// The query parameter that must equal the source's verify token. Such a handshake is a `GET`.
    pub verify_token: Option<Selector>,
    /// The field that is sent back: in `json`, else in the same header, else as the body.
    pub echo: Option<Selector>,
    /// The reply. `$echo` stands for the echoed field and `$hmac` for its hex HMAC, each as a JSON string.
    pub json: Option<String>,
    /// The reply's status.
    #[serde(default = "ok")]
    pub status: u16,
}

impl SignatureRule {
    /// Whether the value is a list as it stands, so that a proxy may split it into lines or join such lines.
    pub(crate) fn is_list(&self) -> bool {
        self.separator.is_some() && self.wrapped.is_none()
    }
}

impl PayloadRules {
    pub(crate) fn needs_json(&self) -> bool {
        self.json || self.require_id || self.require_type || self.id_equals.is_some()
    }
}

pub(super) fn yes() -> bool {
    true
}

fn ok() -> u16 {
    200
}

/// A fixed answer to new events and duplicates alike.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Reply {
    /// The body's media type. An empty body needs none.
    pub content_type: Option<String>,
    /// The body.
    pub body: String,
}
