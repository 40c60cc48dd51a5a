//! Reading a body within its limits of size, time and memory.

use std::{sync::Arc, time::Duration};

use actix_web::{HttpRequest, http::header::CONTENT_LENGTH, web};
use bytes::Bytes;
use futures_util::StreamExt;
use hookproof_application::receive::Refusal;
use tokio::time::{Instant, sleep_until};

use super::budget::{Budget, Charge};

pub(super) enum BodyError {
    Refused(Refusal),
    /// The service cannot take the body now, for this reason.
    Shed(&'static str),
}

/// A body and its charge, which lasts for as long as anything holds the bytes.
struct Held {
    bytes: Vec<u8>,
    _charge: Charge,
}

/// A body on its way in. One growing buffer would take up to twice the memory that it is charged for.
#[derive(Default)]
struct Pieces(Vec<Vec<u8>>);

/// Smaller chunks are gathered, so that a sender cannot make each byte an allocation.
const PIECE_BYTES: usize = 4096;

/// A head of this size fits in the buffer that every connection has anyway.
const USUAL_HEAD_BYTES: usize = 8 << 10;

const NO_ROOM: BodyError = BodyError::Shed("too many bodies are being held");
/// An upload that has taken longer than this gives way when memory is short.
const GRACE: Duration = Duration::from_secs(1);

pub(super) async fn read(
    request: &HttpRequest,
    payload: &mut web::Payload,
    limit: usize,
    timeout: Duration,
    budget: &Arc<Budget>,
    progress: &mut u64,
) -> Result<Bytes, BodyError> {
    let too_large = |bytes| BodyError::Refused(Refusal::BodyTooLarge { bytes, limit });
    let declared = request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    if let Some(declared) = declared.filter(|declared| *declared > limit as u64) {
        return Err(too_large(declared));
    }
    let (started, mut charge, mut pieces, mut arrived) = (Instant::now(), Charge::new(budget), Pieces::default(), 0);
    let head = head_charge(request);
    if head > 0 && !charge.grow(head, false).await {
        return Err(NO_ROOM);
    }
    loop {
        let incomplete = |timed_out| BodyError::Refused(Refusal::BodyIncomplete { bytes: arrived as u64, timed_out });
        let displaced = async {
            sleep_until(started + GRACE).await;
            budget.wanted().await;
        };
        let chunk = tokio::select! {
            biased;
            chunk = payload.next() => match chunk {
                Some(chunk) => chunk.map_err(|_| incomplete(false))?,
                None if declared.is_some_and(|declared| declared > arrived as u64) => return Err(incomplete(false)),
                None => return Ok(Bytes::from_owner(Held { bytes: pieces.join(), _charge: charge })),
            },
            () = async { sleep_until(started + timeout).await } => return Err(incomplete(true)),
            () = displaced, if head + arrived > 0 => return Err(NO_ROOM),
        };
        let length = arrived + chunk.len();
        *progress = length as u64;
        if length > limit {
            return Err(too_large(length as u64));
        }
        if !charge.grow(chunk.len(), declared == Some(length as u64)).await {
            return Err(NO_ROOM);
        }
        pieces.push(&chunk);
        arrived = length;
    }
}

/// An unusually long head stays in memory for as long as its body takes, in a buffer that grew by doubling.
fn head_charge(request: &HttpRequest) -> usize {
    let headers: usize = request.headers().iter().map(|(name, value)| name.as_str().len() + value.len()).sum();
    let bytes = request.path().len() + request.query_string().len() + headers;
    if bytes > USUAL_HEAD_BYTES { 2 * bytes } else { 0 }
}

impl Pieces {
    /// Copies the chunk, which would otherwise keep its connection's whole buffer alive.
    fn push(&mut self, chunk: &[u8]) {
        match self.0.last_mut() {
            Some(last) if last.len() < PIECE_BYTES => {
                last.reserve_exact(chunk.len());
                last.extend_from_slice(chunk);
            }
            _ => self.0.push(chunk.to_vec()),
        }
    }

    fn join(mut self) -> Vec<u8> {
        if self.0.len() == 1 { self.0.swap_remove(0) } else { self.0.concat() }
    }
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}
