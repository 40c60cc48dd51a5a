//! Bounds on the text that senders choose, so that no value can fail an insert.

use sha2::{Digest, Sha256};

/// The most bytes recorded of a sender's event id.
pub const EVENT_ID_BYTES: usize = 2048;
/// The most bytes recorded of a type, subject, delivery id, key id or trace id.
pub const LABEL_BYTES: usize = 255;
/// The most bytes recorded of an id, type or trace id from a request that did not pass the signature.
pub const UNVERIFIED_BYTES: usize = 64;
/// The most bytes recorded of a receipt's detail or an attempt's error.
pub const MESSAGE_BYTES: usize = 512;

/// The text itself if it fits in `limit` bytes; otherwise its start and a digest of the whole.
///
/// The digest keeps long values apart that differ only at the end, and lets a filter find a value by its full text.
pub fn bounded(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let suffix = format!("…{}", hex::encode(&Sha256::digest(text)[..8]));
    let start = &text[..text.floor_char_boundary(limit.saturating_sub(suffix.len()))];
    format!("{start}{suffix}")
}

/// What a receipt holds of a text that anyone may have sent, given the form in which an event would hold it.
pub fn unverified(recordable: &str) -> String {
    bounded(recordable, UNVERIFIED_BYTES)
}

/// A sender's bytes as a recordable label.
pub fn label(bytes: &[u8]) -> String {
    bounded(&String::from_utf8_lossy(bytes), LABEL_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_values_fit_and_stay_distinct() {
        let [first, second] = ["a", "b"].map(|end| bounded(&format!("{}{end}", "😀".repeat(100)), LABEL_BYTES));
        assert!(first.len() <= LABEL_BYTES && first.starts_with("😀😀"));
        assert_ne!(first, second);
        assert_eq!(bounded(&first, LABEL_BYTES), first);
    }
}
