//! The bytes of a body that is still arriving.

/// A body on its way in. One growing buffer would take up to twice the memory that it is charged for.
#[derive(Default)]
pub(super) struct Pieces(Vec<Vec<u8>>);

/// Smaller chunks are gathered, so that a sender cannot make each byte an allocation.
const PIECE_BYTES: usize = 4096;

impl Pieces {
    /// Copies the chunk, which would otherwise keep its connection's whole buffer alive.
    pub(super) fn push(&mut self, chunk: &[u8]) {
        match self.0.last_mut() {
            Some(last) if last.len() < PIECE_BYTES || last.capacity() - last.len() >= chunk.len() => {
                last.reserve_exact(chunk.len());
                last.extend_from_slice(chunk);
            }
            _ => self.0.push(chunk.to_vec()),
        }
    }

    /// Moves them into one buffer of the body's length, so that the rest is not held twice when they are joined.
    pub(super) fn gather(&mut self, length: usize) {
        if self.0.first().is_none_or(|first| first.capacity() < length) {
            let mut whole = Vec::with_capacity(length);
            self.0.drain(..).for_each(|piece| whole.extend_from_slice(&piece));
            self.0.push(whole);
        }
    }

    pub(super) fn join(mut self) -> Vec<u8> {
        if self.0.len() == 1 { self.0.swap_remove(0) } else { self.0.concat() }
    }
}
