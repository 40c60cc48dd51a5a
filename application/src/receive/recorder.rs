//! The one way in which requests reach the store: in groups, from a lone request to an inline call or a recovery.

use std::{collections::BTreeMap, sync::Arc};

use hookproof_domain::{
    clock::Timestamp,
    event::{Inbox, NewEvent},
    kept_rejection::RejectionKeeper,
    receipt::{Outcome, Receipt, WebhookReceiptLogRepository},
    service::WebhookVerificationDomainService,
    store::StoreError,
};

use super::Entry;

/// Runs step 4 for a group and writes its events and receipts, all in the caller's transaction.
///
/// Contended rows are always locked in one order: nonces, identities, kept totals, shared receipts.
pub struct Recorder<Tx> {
    /// Verifies.
    pub verification: WebhookVerificationDomainService<Tx>,
    /// Takes the events.
    pub inbox: Arc<dyn Inbox<Tx>>,
    /// Takes the receipts.
    pub receipts: Arc<dyn WebhookReceiptLogRepository<Tx>>,
    /// Takes the requests that failed the signature check.
    pub keeper: Arc<dyn RejectionKeeper<Tx>>,
}

impl<Tx: Send + Sync> Recorder<Tx> {
    /// Step 4: gives each verified entry its outcome. After a rollback it can be run again on the same entries.
    pub async fn admit(&self, transaction: &Tx, entries: &mut [Entry], now: Timestamp) -> Result<(), StoreError> {
        let webhooks: Vec<_> = entries.iter().filter_map(|entry| entry.webhook.as_deref()).collect();
        let admissions = self.verification.admit(transaction, &webhooks, now).await?;
        let verified = entries.iter_mut().filter(|entry| entry.webhook.is_some());
        verified.zip(admissions).for_each(|(entry, admission)| entry.settle(admission));
        Ok(())
    }

    /// Writes admitted entries. With `processed_at`, their events are stored as completed instead of queued.
    pub async fn write(
        &self,
        transaction: &Tx,
        entries: &[Entry],
        processed_at: Option<Timestamp>,
    ) -> Result<(), StoreError> {
        let events: Vec<_> = entries.iter().filter_map(|entry| new_event(entry, processed_at)).collect();
        self.inbox.store(transaction, &events).await?;

        let (mut own, mut shared) = (Vec::with_capacity(entries.len()), BTreeMap::new());
        for Entry { receipt, shares_receipt, .. } in entries {
            if receipt.outcome != Outcome::Ok && *shares_receipt == Some(true) {
                let receipt = receipt.shared();
                shared.entry(receipt.request_id).or_insert(Receipt { count: 0, ..receipt }).count += 1;
            } else {
                own.push(receipt);
            }
        }
        self.receipts.append(transaction, &own).await?;

        let kept: Vec<_> = entries.iter().filter_map(|entry| entry.kept.as_deref()).collect();
        self.keeper.keep(transaction, &kept).await?;
        self.receipts.add_counts(transaction, &shared.values().collect::<Vec<_>>()).await
    }
}

pub(super) fn new_event(entry: &Entry, processed_at: Option<Timestamp>) -> Option<NewEvent<'_>> {
    let webhook = entry.webhook.as_deref().filter(|_| entry.receipt.outcome == Outcome::Ok)?;
    Some(NewEvent { id: entry.receipt.request_id, received_at: entry.receipt.received_at, processed_at, webhook })
}
