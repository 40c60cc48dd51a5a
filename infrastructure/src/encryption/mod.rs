//! The one codec for what is stored encrypted.
//!
//! ```text
//! version (1) | key id (8) | salt (24) | AES-256-GCM ciphertext | tag (16)
//! ```
//!
//! Each value has a key of its own, which HKDF-SHA256 derives from a data key and the random salt. So GCM's limit of
//! 2^32 random nonces does not apply: among 2^64 values, two share a salt with a chance of 2^-65.
//!
//! A sender can begin a body with any bytes. So a value's looks never say whether it is encrypted: its row does, by
//! holding the [`KeyId`].

mod key;
#[cfg(test)]
mod tests;

use std::{fmt, sync::Arc};

use ring::aead::{Aad, NONCE_LEN, Nonce};

use self::key::DataKey;
pub use self::key::{KeyId, new_key};
use crate::settings::{Settings, SettingsError};

/// Encrypts with the first key of `[encryption]`, and decrypts with any. Clones share the keys.
#[derive(Clone)]
pub struct Codec {
    /// There is at least one.
    keys: Arc<[DataKey]>,
}

/// Where a value is stored. Its ciphertext decrypts nowhere else.
#[derive(Debug, Clone, Copy)]
pub struct Cell<'a> {
    /// The table.
    pub table: &'a str,
    /// The column.
    pub column: &'a str,
    /// The parts of the row's primary key.
    pub row: &'a [&'a [u8]],
}

/// Why a value cannot be encrypted or decrypted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum CodecError {
    /// No key in the settings has this id.
    #[error("it was encrypted with the key {0}, which is not among encryption.keys")]
    MissingKey(KeyId),
    /// It fails authentication.
    #[error("its ciphertext is damaged, or was copied from elsewhere")]
    Damaged,
    /// It is past GCM's limit.
    #[error("it is too large to encrypt")]
    TooLarge,
}

const VERSION: u8 = 1;
const SALT_BYTES: usize = 24;
const HEADER_BYTES: usize = 1 + KeyId::BYTES + SALT_BYTES;
const TAG_BYTES: usize = 16;

impl Codec {
    /// How much longer a ciphertext is than its value.
    pub const OVERHEAD: usize = HEADER_BYTES + TAG_BYTES;

    /// Reads the keys, once: a key that changed under a running instance would strand what it had encrypted.
    /// `None` if the settings name none.
    pub fn new(settings: &Settings) -> Result<Option<Self>, SettingsError> {
        let keys: Arc<[_]> = settings.encryption.keys.iter().map(DataKey::read).collect::<Result<_, _>>()?;
        Ok((!keys.is_empty()).then_some(Self { keys }))
    }

    /// The ids of the keys, that of the one which encrypts first.
    pub fn key_ids(&self) -> impl Iterator<Item = KeyId> {
        self.keys.iter().map(|key| key.id)
    }

    /// The id of the key that encrypts.
    pub fn current_key(&self) -> KeyId {
        self.keys[0].id
    }

    /// The ciphertext of a value for this cell. It copies the value once.
    pub fn encrypt(&self, cell: Cell<'_>, value: &[u8]) -> Result<Vec<u8>, CodecError> {
        let mut stored = Vec::with_capacity(value.len() + Self::OVERHEAD);
        stored.push(VERSION);
        stored.extend(self.current_key().to_bytes());
        stored.extend(rand::random::<[u8; SALT_BYTES]>());
        let key = self.keys[0].derive(&stored).ok_or(CodecError::TooLarge)?;
        stored.extend_from_slice(value);
        let tag = key.seal_in_place_separate_tag(only_nonce(), cell.binding(), &mut stored[HEADER_BYTES..]);
        stored.extend_from_slice(tag.map_err(|_| CodecError::TooLarge)?.as_ref());
        Ok(stored)
    }

    /// The value that was encrypted for this cell. It takes the place of the ciphertext, in the same memory.
    pub fn decrypt(&self, cell: Cell<'_>, mut stored: Vec<u8>) -> Result<Vec<u8>, CodecError> {
        let id = Self::key_of(&stored).ok_or(CodecError::Damaged)?;
        let key = self.keys.iter().find(|key| key.id == id).ok_or(CodecError::MissingKey(id))?;
        let key = key.derive(&stored[..HEADER_BYTES]).ok_or(CodecError::Damaged)?;
        let value = key.open_within(only_nonce(), cell.binding(), &mut stored, HEADER_BYTES..);
        let length = value.map_err(|_| CodecError::Damaged)?.len();
        stored.truncate(length);
        Ok(stored)
    }

    /// The key that a ciphertext names; `None` if it has not the form of one.
    pub fn key_of(stored: &[u8]) -> Option<KeyId> {
        let id = stored.strip_prefix(&[VERSION]).filter(|_| stored.len() >= Self::OVERHEAD)?.first_chunk()?;
        Some(KeyId::from_bytes(*id))
    }
}

impl Cell<'_> {
    /// Each part follows its length, so no two cells read the same.
    fn binding(self) -> Aad<Vec<u8>> {
        let mut bytes = Vec::with_capacity(128);
        for part in [self.table.as_bytes(), self.column.as_bytes()].iter().chain(self.row) {
            bytes.extend((part.len() as u64).to_be_bytes());
            bytes.extend_from_slice(part);
        }
        Aad::from(bytes)
    }
}

/// A derived key encrypts one value, so it needs no other.
fn only_nonce() -> Nonce {
    Nonce::assume_unique_for_key([0; NONCE_LEN])
}

impl fmt::Debug for Codec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.key_ids()).finish()
    }
}
