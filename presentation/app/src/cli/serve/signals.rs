//! The signals that ask the service to stop or to reload.

use std::{io, time::Duration};

/// Listens for SIGTERM and Ctrl-C from the moment it is made.
pub struct StopSignals {
    #[cfg(unix)]
    signals: [tokio::signal::unix::Signal; 2],
}

/// Listens for SIGHUP from the moment it is made.
pub struct ReloadSignal(#[cfg(unix)] tokio::signal::unix::Signal);

impl ReloadSignal {
    /// Takes the signal over from the system, which would end the process.
    pub fn listen() -> io::Result<Self> {
        #[cfg(unix)]
        return Ok(Self(tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup())?));
        #[cfg(not(unix))]
        Ok(Self())
    }

    /// Waits for the next one. Any number that came since the last call count as one.
    pub async fn next(&mut self) {
        #[cfg(unix)]
        if self.0.recv().await.is_some() {
            return;
        }
        std::future::pending().await
    }
}

impl StopSignals {
    /// Takes the signals over from the system, which would end the process at once.
    pub fn listen() -> io::Result<Self> {
        #[cfg(unix)]
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self {
            #[cfg(unix)]
            signals: [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?],
        })
    }

    /// Waits for a person to insist. A wrapper such as `timeout` sends one signal twice, which is no reason to hurry.
    pub async fn repeated(&mut self) {
        let grace = tokio::time::Instant::now() + Duration::from_millis(250);
        while tokio::time::timeout_at(grace, self.next()).await.is_ok() {}
        self.next().await;
    }

    /// Waits for the next one.
    pub async fn next(&mut self) {
        #[cfg(unix)]
        {
            let [terminate, interrupt] = &mut self.signals;
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        }
        #[cfg(not(unix))]
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending().await
        }
    }
}
