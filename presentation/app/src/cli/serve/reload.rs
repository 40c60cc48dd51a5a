//! Reading the settings again on SIGHUP.

use hookproof::{Hookproof, Settings};

use super::signals::ReloadSignal;
use crate::cli::check::{order_warnings, secret_warnings};

/// Reloads at each signal, and never returns. `started` are the settings that the process began with.
pub async fn on_each(mut signal: ReloadSignal, hookproof: &Hookproof, started: &Settings) {
    loop {
        signal.next().await;
        match reload(hookproof, started).await {
            Ok(()) => tracing::info!("settings reloaded"),
            Err(error) => tracing::error!(%error, "settings not reloaded; the old ones stay in force"),
        }
    }
}

/// Logs what can be served, but should not be left as it is.
pub async fn log_warnings(hookproof: &Hookproof) -> anyhow::Result<()> {
    let services = hookproof.services();
    for warning in secret_warnings(&services).await?.into_iter().chain(order_warnings(&services.settings)) {
        tracing::warn!("{warning}");
    }
    Ok(())
}

async fn reload(hookproof: &Hookproof, started: &Settings) -> Result<(), hookproof::Error> {
    // The file is named, so that one which has vanished is an error and no reason to run on defaults.
    let settings = Settings::load(started.file.as_deref())?;
    settings.require_database()?.parse_url()?;
    let keys = settings.needing_restart(started);
    hookproof.reload(settings).await?;
    if !keys.is_empty() {
        tracing::warn!(keys = keys.join(", "), "these keys have changed, and need a restart");
    }
    // The secrets have just been read, so looking at them again cannot fail.
    _ = log_warnings(hookproof).await;
    Ok(())
}
