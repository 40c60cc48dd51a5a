//! A sender for the `recruitment` scheme, which shares no code with the product's signer.

use std::net::SocketAddr;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{Reply, Request};

/// The secret that an [`Installation`](super::Installation) expects and a [`Webhook`] signs with.
pub const SECRET: &str = "a-secret-that-only-the-tests-know";
/// Carries the time and the signatures.
pub const SIGNATURE_HEADER: &str = "X-Recruitment-Signature";
/// Carries the nonce.
pub const NONCE_HEADER: &str = "X-Recruitment-Nonce";

/// One attempt at a delivery. Sending it twice sends the same time and nonce twice.
#[derive(Debug, Clone)]
pub struct Webhook {
    pub source: String,
    pub body: Vec<u8>,
    pub time: i64,
    pub nonce: String,
    pub secret: String,
}

impl Webhook {
    /// A valid attempt with this body, signed now under a random nonce.
    pub fn new(body: impl Into<Vec<u8>>) -> Self {
        let source = "recruitment".into();
        let secret = SECRET.into();
        Self { source, body: body.into(), time: unix_now(), nonce: random_hex(16), secret }
    }

    /// A small `contact.created` event.
    pub fn event(event_id: &str) -> Self {
        Self::sized(event_id, 0)
    }

    /// Such an event, padded to `bytes`.
    pub fn sized(event_id: &str, bytes: usize) -> Self {
        let id = serde_json::Value::from(event_id);
        let mut body = format!(r#"{{"event_id":{id},"type":"contact.created","note":""#).into_bytes();
        body.resize(body.len().max(bytes.saturating_sub(2)), b'x');
        body.extend(br#""}"#);
        Self::new(body)
    }

    /// The same event as a good sender retries it: signed afresh, under a new nonce.
    pub fn retried(&self) -> Self {
        Self { time: unix_now(), nonce: random_hex(16), ..self.clone() }
    }

    /// To another source.
    pub fn source(self, source: &str) -> Self {
        Self { source: source.into(), ..self }
    }

    /// Signed at this Unix time.
    pub fn at(self, time: i64) -> Self {
        Self { time, ..self }
    }

    /// Under this nonce.
    pub fn nonce(self, nonce: &str) -> Self {
        Self { nonce: nonce.into(), ..self }
    }

    /// Signed with this secret.
    pub fn secret(self, secret: &str) -> Self {
        Self { secret: secret.into(), ..self }
    }

    /// The signature, in hex.
    pub fn signature(&self) -> String {
        hex::encode(hmac_sha256(self.secret.as_bytes(), &[self.time.to_string().as_bytes(), b".", &self.body]))
    }

    /// The signed request, which a test may go on to spoil.
    pub fn request(&self) -> Request {
        Request::new("POST", &format!("/webhooks/{}", self.source))
            .header("Content-Type", "application/json")
            .header(SIGNATURE_HEADER, format!("t={},v1={}", self.time, self.signature()))
            .header(NONCE_HEADER, &self.nonce)
            .body(&self.body)
    }

    /// Sends it on a connection of its own.
    pub async fn send(&self, to: SocketAddr) -> Reply {
        self.request().send(to).await
    }
}

impl From<Webhook> for Request {
    fn from(webhook: Webhook) -> Self {
        webhook.request()
    }
}

impl From<&Webhook> for Request {
    fn from(webhook: &Webhook) -> Self {
        webhook.request()
    }
}

/// HMAC-SHA256 of `parts` joined.
pub fn hmac_sha256(key: &[u8], parts: &[&[u8]]) -> [u8; 32] {
    let mac = Hmac::<Sha256>::new_from_slice(key).unwrap();
    parts.iter().fold(mac, Mac::chain_update).finalize().into_bytes().into()
}

/// `bytes` random bytes, in hex.
pub fn random_hex(bytes: usize) -> String {
    let mut random = vec![0_u8; bytes];
    rand::fill(&mut random[..]);
    hex::encode(random)
}

/// The present, in Unix seconds.
pub fn unix_now() -> i64 {
    chrono::Utc::now().timestamp()
}
