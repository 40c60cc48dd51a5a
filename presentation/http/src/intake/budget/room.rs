//! A number of bytes that are handed out in the order in which they are asked for.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

pub(super) struct Room {
    size: u32,
    free: Arc<Semaphore>,
    /// How many uploads wait for it.
    waiting: watch::Sender<usize>,
}

/// Bytes of one room, which go back to it when this is dropped.
#[derive(Default)]
pub(super) struct Share(Option<OwnedSemaphorePermit>);

impl Room {
    pub(super) fn new(size: usize) -> Self {
        let size = u32::try_from(size.min(Semaphore::MAX_PERMITS)).unwrap_or(u32::MAX);
        Self { size, free: Arc::new(Semaphore::new(size as usize)), waiting: watch::Sender::new(0) }
    }

    /// The bytes, if they are free and nobody waits.
    pub(super) fn try_take(&self, bytes: usize) -> Option<Share> {
        let permit = self.free.clone().try_acquire_many_owned(self.permits(bytes)).ok()?;
        Some(Share(Some(permit)))
    }

    pub(super) async fn take(&self, bytes: usize) -> Share {
        if let Some(share) = self.try_take(bytes) {
            return share;
        }
        self.waiting.send_modify(|waiting| *waiting += 1);
        scopeguard::defer!(self.waiting.send_modify(|waiting| *waiting -= 1));
        Share(self.free.clone().acquire_many_owned(self.permits(bytes)).await.ok())
    }

    /// Resolves once an upload waits for this room, unless the share is empty.
    pub(super) async fn wants_back(&self, share: &Share) {
        if share.0.is_none() {
            return std::future::pending().await;
        }
        _ = self.waiting.subscribe().wait_for(|waiting| *waiting > 0).await;
    }

    /// A body that is alone always fits: its own limit bounds it.
    fn permits(&self, bytes: usize) -> u32 {
        u32::try_from(bytes).unwrap_or(u32::MAX).min(self.size)
    }
}

impl Share {
    /// Takes over more of the same room.
    pub(super) fn add(&mut self, Self(more): Self) {
        match (&mut self.0, more) {
            (Some(held), Some(more)) => held.merge(more),
            (Some(_), None) => {}
            (None, more) => self.0 = more,
        }
    }
}
