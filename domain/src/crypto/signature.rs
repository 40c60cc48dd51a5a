//! A signature's bytes, which can be compared in constant time only.

use std::fmt;

use subtle::{Choice, ConstantTimeEq};

use super::Encoding;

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
        equal(self.expose(), other.expose())
    }
}

/// For any kind of item, so that it cannot use `==`, and a test can count what it looks at.
fn equal<Byte: ConstantTimeEq>(offered: &[Byte], expected: &[Byte]) -> Choice {
    offered.ct_eq(expected)
}

impl fmt::Debug for WebhookSignature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("WebhookSignature")
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    struct Counted<'a>(u8, &'a Cell<usize>);

    impl ConstantTimeEq for Counted<'_> {
        fn ct_eq(&self, other: &Self) -> Choice {
            self.1.update(|looks| looks + 1);
            self.0.ct_eq(&other.0)
        }
    }

    #[test]
    fn every_byte_is_compared_wherever_the_first_difference_is() {
        for wrong_at in 0..32 {
            let looks = Cell::new(0);
            let offered: Vec<_> = (0..32).map(|index| Counted((index == wrong_at).into(), &looks)).collect();
            let expected: Vec<_> = (0..32).map(|_| Counted(0, &looks)).collect();
            assert!(!bool::from(equal(&offered, &expected)));
            assert_eq!(looks.get(), 32);
        }
    }
}
