//! A data key, its id, and the keys that are derived from it. The labels here are part of the stored format.

use std::fmt;

use base64::{Engine, prelude::BASE64_STANDARD};
use ring::{
    aead::{AES_256_GCM, LessSafeKey},
    hkdf::{HKDF_SHA256, Prk, Salt},
};
use secrecy::{ExposeSecret, zeroize::Zeroizing};

use crate::settings::{SecretRef, SettingsError};

/// Names a data key, whatever its place in the settings, and tells nothing of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KeyId(pub i64);

pub(super) struct DataKey {
    pub(super) id: KeyId,
    root: Prk,
}

const KEY_BYTES: usize = 32;

/// A random key, as the settings take it.
pub fn new_key() -> String {
    BASE64_STANDARD.encode(rand::random::<[u8; KEY_BYTES]>())
}

impl DataKey {
    pub(super) fn read(reference: &SecretRef) -> Result<Self, SettingsError> {
        let text = reference.fetch()?;
        let bytes = BASE64_STANDARD.decode(text.expose_secret().trim()).ok().map(Zeroizing::new);
        let key = bytes.filter(|bytes| bytes.len() == KEY_BYTES).and_then(|bytes| Self::new(&bytes));
        key.ok_or_else(|| reference.refuse("must hold 32 bytes in base64, such as `openssl rand -base64 32` makes"))
    }

    /// The key of the one value that has this header.
    pub(super) fn derive(&self, header: &[u8]) -> Option<LessSafeKey> {
        Some(LessSafeKey::new(self.root.expand(&[b"value", header], &AES_256_GCM).ok()?.into()))
    }

    fn new(bytes: &[u8]) -> Option<Self> {
        let root = Salt::new(HKDF_SHA256, b"hookproof data key").extract(bytes);
        let mut digest = [0; 32];
        root.expand(&[b"id"], HKDF_SHA256).ok()?.fill(&mut digest).ok()?;
        Some(Self { id: KeyId::from_bytes(*digest.first_chunk()?), root })
    }
}

impl KeyId {
    pub(super) const BYTES: usize = 8;

    pub(super) fn from_bytes(bytes: [u8; Self::BYTES]) -> Self {
        Self(i64::from_be_bytes(bytes))
    }

    pub(super) fn to_bytes(self) -> [u8; Self::BYTES] {
        self.0.to_be_bytes()
    }
}

impl fmt::Display for KeyId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}
