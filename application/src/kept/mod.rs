//! Kept rejections: giving them room, going through them, and finding those that an erasure takes.
//!
//! Intake's transaction only inserts. Whether a request fits is decided before it, from a ledger in memory, and a
//! trimmer deletes what gives way after it. A room has its ledger and its trimmer only while rejections arrive.

mod claims;
mod ledger;
mod sifting;
mod trimmer;
mod walk;

use std::{collections::HashMap, sync::Arc};

use hookproof_domain::{
    clock::Clock,
    kept_rejection::{KeptRejection, KeptRejectionRepository},
    request::WebhookRequest,
    source::{Source, Sources},
    store::Transactions,
    verification::Verification,
};
use parking_lot::Mutex;
use tokio::{runtime::Handle, sync::Semaphore};

use self::ledger::Ledger;
pub(crate) use self::{sifting::Sifter, walk::KeptWalk};

/// Decides which refused requests are kept, and keeps the rooms within their size.
pub(crate) struct Keeper<Tx> {
    transactions: Arc<dyn Transactions<Tx>>,
    repository: Arc<dyn KeptRejectionRepository<Tx>>,
    clock: Arc<dyn Clock>,
    keeps_unknown: bool,
    ledgers: Mutex<HashMap<String, Arc<Ledger>>>,
    /// Junk for many sources at once must not take the consumers' connections.
    turns: Semaphore,
    runtime: Handle,
}

const TRIMMERS_AT_ONCE: usize = 2;

impl<Tx: Clone + Send + Sync + 'static> Keeper<Tx> {
    /// Its trimmers run on the current runtime, and end with it.
    pub(crate) fn new(
        sources: &Sources,
        transactions: Arc<dyn Transactions<Tx>>,
        repository: Arc<dyn KeptRejectionRepository<Tx>>,
        clock: Arc<dyn Clock>,
    ) -> Arc<Self> {
        Arc::new(Self {
            transactions,
            repository,
            clock,
            // A request to an unknown name may have been meant for the source that wants none kept.
            keeps_unknown: sources.iter().all(|source| source.keep_rejections),
            ledgers: Mutex::default(),
            turns: Semaphore::new(TRIMMERS_AT_ONCE),
            runtime: Handle::current(),
        })
    }

    /// Whether requests to this source are kept; `None` stands for the unknown ones.
    pub(crate) fn keeps_for(&self, source: Option<&Source>) -> bool {
        source.map_or(self.keeps_unknown, |source| source.keep_rejections)
    }

    /// What is to be kept of the request that ended so, if anything.
    pub(crate) fn candidate(
        &self,
        source: Option<&Source>,
        verification: &Verification,
        request: &WebhookRequest,
    ) -> Option<KeptRejection> {
        let receipt = verification.receipt();
        let is_wanted = KeptRejection::may_be_our_mistake(receipt.outcome) && self.keeps_for(source);
        let kept = is_wanted.then(|| KeptRejection::new(receipt, request, source.map(|source| &*source.scheme)))?;
        Some(KeptRejection { was_tenant_known: verification.is_tenant_known(), ..kept })
    }

    /// Finds the candidate a place in its room. Whoever writes it holds the result until the transaction has ended.
    pub(crate) async fn admit(self: &Arc<Self>, candidate: KeptRejection) -> Option<Arc<KeptRejection>> {
        let ledger = self.ledger(candidate.room());
        ledger.first_reading().await;
        ledger.admit(candidate)
    }

    fn ledger(self: &Arc<Self>, room: &str) -> Arc<Ledger> {
        let mut ledgers = self.ledgers.lock();
        if let Some(ledger) = ledgers.get(room) {
            return ledger.clone();
        }
        let ledger = Arc::new(Ledger::new());
        ledgers.insert(room.into(), ledger.clone());
        self.runtime.spawn(trimmer::run(Arc::downgrade(self), room.into(), ledger.clone()));
        ledger
    }
}
