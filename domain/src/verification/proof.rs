//! Step 3: the offered signatures against the live secrets.

use super::{reader::Reader, well_formed::WellFormed};
use crate::{clock::Timestamp, crypto::Key, secret::WebhookSecret};

impl WellFormed<'_> {
    /// The first live secret that made one of the signatures. The error is the receipt's detail.
    ///
    /// Once there is one, the reader reads through gzip.
    pub(crate) fn prove<'s>(
        &self,
        reader: &Reader<'_>,
        public_url: Option<&str>,
        secrets: &'s [WebhookSecret],
        now: Timestamp,
    ) -> Result<&'s WebhookSecret, String> {
        let urls = self.message.urls(public_url)?;
        let is_named = |secret: &WebhookSecret| self.key_id.as_ref().is_none_or(|id| **id == *secret.id().as_bytes());
        let is_signed_by =
            |key: &Key, method| urls.iter().any(|url| self.is_signed_by(key, method, &self.message.pieces(url)));
        let mut tried = Vec::new();
        for secret in secrets.iter().filter(|it| it.is_live(now) && !it.is_verify_token() && is_named(it)) {
            // A host's own gateway may hand over a secret that start-up never checked. It verifies nothing.
            let Ok((method, key)) = reader.scheme.key(secret) else { continue };
            if is_signed_by(&key, method) {
                self.check_body_digest(reader)?;
                reader.trust_body();
                return Ok(secret);
            }
            tried.push(method);
        }
        // A quick refusal would tell a stranger that no such tenant, key id or kind of key exists.
        for (index, method) in reader.scheme.signature_methods.iter().enumerate() {
            if !tried.contains(&index)
                && let Some(key) = Key::stand_in(method.algorithm)
            {
                std::hint::black_box(is_signed_by(&key, index));
            }
        }
        let tried = tried.len();
        Err(match (tried, &reader.scheme.definition.key_id) {
            (0, Some(field)) => format!("no live secret has the id in {field}"),
            (0, None) => "the source has no live secret that the scheme can use".into(),
            (1, _) => "the signature does not match the live secret".into(),
            _ => format!("the signature matches none of the {tried} live secrets"),
        })
    }

    pub(crate) fn is_signed_by(&self, key: &Key, method: usize, message: &[&[u8]]) -> bool {
        let mut offered = self.offered.iter().filter(|(own, _)| *own == method).map(|(_, it)| it).peekable();
        offered.peek().is_some() && key.accepts(message, offered)
    }

    fn check_body_digest(&self, reader: &Reader<'_>) -> Result<(), String> {
        match &self.message.promised_body_digest {
            Some(digest) if !digest.eq_ignore_ascii_case(hex::encode(reader.request.body_sha256()).as_bytes()) => {
                Err("the URL is well signed, but the digest in it is not that of the body".into())
            }
            _ => Ok(()),
        }
    }
}
