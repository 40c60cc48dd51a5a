//! Tells this instance's consumers that a source has new events, so that they need not wait for their next poll.

use std::{collections::HashMap, sync::Arc};

use hookproof_domain::source::{SourceName, Sources};
use tokio::sync::watch;

/// A signal for each source. Clones share the signals.
#[derive(Clone)]
pub struct Arrivals(Arc<HashMap<SourceName, watch::Sender<()>>>);

impl Arrivals {
    /// Signals for these sources.
    pub fn new(sources: &Sources) -> Self {
        Self(Arc::new(sources.iter().map(|source| (source.name.clone(), watch::Sender::new(()))).collect()))
    }

    /// Wakes whoever watches the source. Call it after the commit.
    pub fn announce(&self, source: &str) {
        if let Some(signal) = self.0.get(source) {
            signal.send_replace(());
        }
    }

    /// A receiver that changes with each later announcement; `None` for an unknown source.
    pub fn watch(&self, source: &str) -> Option<watch::Receiver<()>> {
        self.0.get(source).map(watch::Sender::subscribe)
    }
}
