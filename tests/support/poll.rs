//! Waiting for a condition instead of for a time.

use std::time::{Duration, Instant};

/// How long a test waits for anything before it fails. Only a broken run waits this long, however busy the machine.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Polls `probe` until it gives a value; `what` completes "gave up waiting for".
pub async fn eventually<T>(what: &str, probe: impl AsyncFnMut() -> Option<T>) -> T {
    eventually_within(PATIENCE, what, probe).await
}

/// [`eventually`], with a limit of the caller's.
pub async fn eventually_within<T>(limit: Duration, what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = probe().await {
            return value;
        }
        assert!(start.elapsed() < limit, "gave up waiting for {what} after {limit:?}");
        tokio::time::sleep((start.elapsed() / 10).clamp(Duration::from_millis(2), Duration::from_millis(100))).await;
    }
}
