//! A socket that is read a little at a time, and whose buffer is counted.
//!
//! actix reads whatever a sender has ready, until a connection's buffer has grown to 256 KiB or more, and never shrinks
//! it. That memory is outside the cap on bodies. Pausing after each turn lets the handler empty the buffer first.

mod idle;

use std::{
    io,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf, Take},
    net::TcpStream,
};

pub use self::idle::{Connections, Seat};

/// A connection whose reader yields after every [`TURN_BYTES`].
pub struct Paced {
    stream: Take<TcpStream>,
    /// Its place among the listener's connections.
    pub seat: Arc<Seat>,
}

const TURN_BYTES: u64 = 16 << 10;

impl Paced {
    /// Wraps an accepted connection.
    pub fn new(stream: TcpStream, seat: Arc<Seat>) -> Self {
        Self { stream: stream.take(TURN_BYTES), seat }
    }
}

impl AsyncRead for Paced {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        self.seat.note_buffer(buffer.remaining());
        if self.stream.limit() == 0 {
            cx.waker().wake_by_ref();
        } else if let Poll::Ready(read) = Pin::new(&mut self.stream).poll_read(cx, buffer) {
            self.seat.note_traffic();
            return Poll::Ready(read);
        } else if self.seat.is_dismissed(cx.waker()) {
            // To actix this is the end of the stream.
            return Poll::Ready(Ok(()));
        }
        self.stream.set_limit(TURN_BYTES);
        Poll::Pending
    }
}

impl AsyncWrite for Paced {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.seat.note_traffic();
        Pin::new(self.stream.get_mut()).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(self.stream.get_mut()).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(self.stream.get_mut()).poll_shutdown(cx)
    }
}
