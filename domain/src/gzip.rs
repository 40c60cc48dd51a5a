//! Reading through gzip, within a bound. What is stored and handed on stays as it was sent.

use std::io::Read;

use flate2::bufread::GzDecoder;

/// Why a compressed body cannot be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum GzipError {
    /// It inflates past this many bytes.
    #[error("the gzip body inflates to more than {0} bytes")]
    TooLarge(usize),
    /// It is cut short, fails its checksum or goes on after its end.
    #[error("the gzip body is damaged")]
    Damaged,
    /// It may be a stranger's, and so is not worth the work.
    #[error("a gzip body is not read before its signature has passed")]
    Unverified,
}

/// Whether the body starts as gzip does, which no JSON or form can.
///
/// `Content-Encoding` is not asked. It is unsigned, so adding or removing it could give a captured request another id.
pub fn is_compressed(body: &[u8]) -> bool {
    body.starts_with(&[0x1f, 0x8b, 0x08])
}

/// The bytes that the body stands for, if they are no more than `limit`.
pub fn inflate(body: &[u8], limit: usize) -> Result<Vec<u8>, GzipError> {
    let mut decoder = GzDecoder::new(body);
    let mut inflated = Vec::new();
    let read = decoder.by_ref().take((limit as u64).saturating_add(1)).read_to_end(&mut inflated);
    if inflated.len() > limit {
        return Err(GzipError::TooLarge(limit));
    }
    let is_whole = read.is_ok() && decoder.into_inner().is_empty();
    is_whole.then_some(inflated).ok_or(GzipError::Damaged)
}

/// A limit of at least `floor` that grows with the body. JSON shrinks by far less than gzip's thousandfold.
pub(crate) fn proportionate_limit(body: &[u8], floor: usize) -> usize {
    body.len().saturating_mul(32).max(floor)
}
