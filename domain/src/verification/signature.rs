//! A signature's bytes, which can be compared in constant time only.

use std::fmt;

use subtle::{Choice, ConstantTimeEq};

use crate::scheme::Encoding;

/// An offered or expected signature.
///
/// It has no `==`, whose running time would tell a forger how many leading bytes are right.
#[derive(Clone)]
pub struct WebhookSignature {
    bytes: [u8; Self::MAX_BYTES],
    length: usize,
}

impl WebhookSignature {
    /// The longest signature of any algorithm: ECDSA P-256 in DER.
    pub const MAX_BYTES: usize = 72;

    /// The signature with these bytes, unless there are too many.
    pub fn new(signature: &[u8]) -> Option<Self> {
        let mut bytes = [0; Self::MAX_BYTES];
        bytes.get_mut(..signature.len())?.copy_from_slice(signature);
        Some(Self { bytes, length: signature.len() })
    }

    pub(crate) fn decode(text: &[u8], encoding: Encoding) -> Option<Self> {
        let mut bytes = [0; Self::MAX_BYTES];
        encoding.decode_into(text, &mut bytes).map(|length| Self { bytes, length })
    }

    /// The bytes, for encoding them or for a public-key check; never for comparing.
    pub(crate) fn expose(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

impl ConstantTimeEq for WebhookSignature {
    fn ct_eq(&self, other: &Self) -> Choice {
        self.expose().ct_eq(other.expose())
    }
}

impl fmt::Debug for WebhookSignature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("WebhookSignature")
    }
}
