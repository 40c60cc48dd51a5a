//! Algorithms, and the keys that a secret's text becomes.

use std::ops::RangeInclusive;

use hmac::{Hmac, KeyInit, Mac};
use p256::{ecdsa::signature::hazmat::PrehashVerifier, pkcs8::DecodePublicKey};
use secrecy::zeroize::Zeroizing;
use serde::Deserialize;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use strum::Display;
use subtle::ConstantTimeEq;

use super::{Encoding, WebhookSignature};

/// What makes a signature.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Algorithm {
    /// HMAC with SHA-256.
    #[default]
    HmacSha256,
    /// HMAC with SHA-512.
    HmacSha512,
    /// HMAC with SHA-1.
    HmacSha1,
    /// Ed25519. The secret is the sender's 32-byte public key.
    Ed25519,
    /// ECDSA on P-256 with SHA-256 and DER signatures. The secret is the sender's public key as DER SPKI.
    EcdsaP256,
}

/// How a secret's text becomes a key. By default the key is the text's UTF-8 bytes, whatever it looks like.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct KeyFormat {
    /// Dropped, if the text starts with it.
    pub prefix: String,
    /// How the rest is decoded.
    pub encoding: Option<Encoding>,
}

/// Why a secret cannot serve a scheme. The message holds nothing of the secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SecretError {
    /// It has no text.
    #[error("the secret is empty")]
    Empty,
    /// It is a prefix such as `whsec_` alone.
    #[error("the secret is only the prefix `{0}`; the key that follows it is missing")]
    OnlyPrefix(String),
    /// It does not decode.
    #[error("the scheme needs the secret in {0}, and it is not; copy it again, without spaces or quotes")]
    Undecodable(Encoding),
    /// It decodes, but not to a usable public key.
    #[error("the scheme needs the sender's {0} public key, and the secret is not one")]
    NotAPublicKey(Algorithm),
    /// It has the verify token's id, which means nothing to the scheme.
    #[error("the id `verify-token` is reserved for a handshake that this scheme lacks; give the secret another `id`")]
    UnusedVerifyToken,
}

/// One kind of signature that a scheme accepts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Method {
    pub(crate) algorithm: Algorithm,
    pub(crate) key: KeyFormat,
    pub(crate) prefix: String,
}

/// A key that is ready for use. A keyed HMAC state is as sensitive as the secret, so there is no `Debug`.
#[derive(Clone)]
pub(crate) enum Key {
    HmacSha256(Hmac<Sha256>),
    HmacSha512(Hmac<Sha512>),
    HmacSha1(Hmac<Sha1>),
    Ed25519(ed25519_dalek::VerifyingKey),
    EcdsaP256(p256::ecdsa::VerifyingKey),
}

impl Algorithm {
    /// Whether sender and receiver hold the same secret, so that hookproof can sign too.
    pub fn is_shared(self) -> bool {
        !matches!(self, Self::Ed25519 | Self::EcdsaP256)
    }

    pub(crate) fn signature_bytes(self) -> RangeInclusive<usize> {
        match self {
            Self::HmacSha256 => 32..=32,
            Self::HmacSha512 | Self::Ed25519 => 64..=64,
            Self::HmacSha1 => 20..=20,
            Self::EcdsaP256 => 64..=WebhookSignature::MAX_BYTES,
        }
    }

    /// The most signatures that one request may offer. Each public-key signature costs a verification of its own.
    pub(crate) fn max_signatures(self) -> usize {
        if self.is_shared() { 32 } else { 4 }
    }
}

impl Method {
    pub(crate) fn key(&self, text: &str) -> Result<Key, SecretError> {
        let rest = text.strip_prefix(&self.key.prefix).unwrap_or(text);
        // No sender's secret is a bare `whsec_`, even where the prefix is part of the key.
        match text.trim() {
            "" => return Err(SecretError::Empty),
            bare if bare == "whsec_" || rest.trim().is_empty() => return Err(SecretError::OnlyPrefix(bare.into())),
            _ => {}
        }
        let bytes = match self.key.encoding {
            None => rest.as_bytes().to_vec(),
            Some(encoding) => encoding.decode(rest.trim().as_bytes()).ok_or(SecretError::Undecodable(encoding))?,
        };
        Key::new(self.algorithm, &Zeroizing::new(bytes)).ok_or(SecretError::NotAPublicKey(self.algorithm))
    }
}

impl Key {
    pub(crate) fn new(algorithm: Algorithm, bytes: &[u8]) -> Option<Self> {
        match algorithm {
            Algorithm::HmacSha256 => Hmac::new_from_slice(bytes).ok().map(Self::HmacSha256),
            Algorithm::HmacSha512 => Hmac::new_from_slice(bytes).ok().map(Self::HmacSha512),
            Algorithm::HmacSha1 => Hmac::new_from_slice(bytes).ok().map(Self::HmacSha1),
            // Anyone can make signatures that a weak key accepts.
            Algorithm::Ed25519 => {
                ed25519_dalek::VerifyingKey::try_from(bytes).ok().filter(|key| !key.is_weak()).map(Self::Ed25519)
            }
            Algorithm::EcdsaP256 => p256::ecdsa::VerifyingKey::from_public_key_der(bytes).ok().map(Self::EcdsaP256),
        }
    }

    /// A key that only takes as long as a real one. Anyone can sign for it, so its verdict must never be used.
    pub(crate) fn stand_in(algorithm: Algorithm) -> Option<Self> {
        // The encoding of Ed25519's base point.
        let bytes: [u8; 32] = std::array::from_fn(|index| if index == 0 { 0x58 } else { 0x66 });
        match algorithm {
            Algorithm::EcdsaP256 => {
                p256::ecdsa::VerifyingKey::from_affine(p256::AffinePoint::GENERATOR).ok().map(Self::EcdsaP256)
            }
            _ => Self::new(algorithm, &bytes),
        }
    }

    /// The signature of the concatenated pieces; `None` for a public key.
    pub(crate) fn sign(&self, message: &[&[u8]]) -> Option<WebhookSignature> {
        fn tag(keyed: &(impl Mac + Clone), message: &[&[u8]]) -> Option<WebhookSignature> {
            let mut mac = keyed.clone();
            message.iter().for_each(|piece| mac.update(piece));
            WebhookSignature::new(&mac.finalize().into_bytes())
        }
        match self {
            Self::HmacSha256(keyed) => tag(keyed, message),
            Self::HmacSha512(keyed) => tag(keyed, message),
            Self::HmacSha1(keyed) => tag(keyed, message),
            Self::Ed25519(_) | Self::EcdsaP256(_) => None,
        }
    }

    /// Whether any offered signature is this key's. The message is hashed once, except by Ed25519, whose hash takes
    /// in the signature.
    pub(crate) fn accepts<'a>(
        &self,
        message: &[&[u8]],
        mut offered: impl Iterator<Item = &'a WebhookSignature>,
    ) -> bool {
        match self {
            Self::Ed25519(key) => offered.any(|signature| {
                use ed25519_dalek::{Signature, ed25519::signature::MultipartVerifier};
                Signature::from_slice(signature.expose()).is_ok_and(|it| key.multipart_verify(message, &it).is_ok())
            }),
            Self::EcdsaP256(key) => {
                let digest = message.iter().fold(Sha256::new(), Digest::chain_update).finalize();
                let signatures = offered.map(|signature| p256::ecdsa::Signature::from_der(signature.expose()));
                signatures.flatten().any(|signature| key.verify_prehash(&digest, &signature).is_ok())
            }
            _ => self.sign(message).is_some_and(|expected| offered.any(|signature| signature.ct_eq(&expected).into())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Algorithm::*, *};

    #[test]
    fn every_algorithm_has_a_stand_in_key() {
        for algorithm in [HmacSha256, HmacSha512, HmacSha1, Ed25519, EcdsaP256] {
            assert!(Key::stand_in(algorithm).is_some(), "{algorithm}");
        }
    }
}
