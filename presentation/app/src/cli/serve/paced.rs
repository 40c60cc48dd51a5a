//! A socket that is read a little at a time.
//!
//! actix reads whatever a sender has ready, until a connection's buffer has grown to 256 KiB or more, and never shrinks
//! it. That memory is outside the cap on bodies. Pausing after each turn lets the handler empty the buffer first.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll},
};

use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf, Take},
    net::TcpStream,
};

/// A connection whose reader yields after every [`TURN_BYTES`].
pub struct Paced(Take<TcpStream>);

const TURN_BYTES: u64 = 16 << 10;

impl Paced {
    /// Wraps an accepted connection.
    pub fn new(stream: TcpStream) -> Self {
        Self(stream.take(TURN_BYTES))
    }
}

impl AsyncRead for Paced {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        if self.0.limit() == 0 {
            cx.waker().wake_by_ref();
        } else if let Poll::Ready(read) = Pin::new(&mut self.0).poll_read(cx, buffer) {
            return Poll::Ready(read);
        }
        self.0.set_limit(TURN_BYTES);
        Poll::Pending
    }
}

impl AsyncWrite for Paced {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(self.0.get_mut()).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(self.0.get_mut()).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(self.0.get_mut()).poll_shutdown(cx)
    }
}
