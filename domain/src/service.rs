//! The four steps of verification, in their fixed order.

use std::{collections::BTreeSet, sync::Arc};

use crate::{
    clock::Timestamp,
    gateway::{GatewayError, WebhookPolicyGateway, WebhookSecretGateway},
    identity::WebhookIdentityRepository,
    nonce::WebhookNonceRepository,
    request::WebhookRequest,
    source::Source,
    store::StoreError,
    verification::{self, Examination, Rejection, RejectionReason, VerifiedWebhook},
};

/// Verifies webhooks: header format, time skew, signature, and then the insert of nonce and identity.
///
/// It opens and commits no transaction. A nonce is used up only if the caller commits, together with the work that
/// the nonce guards.
pub struct WebhookVerificationDomainService<Tx> {
    /// Where secrets come from.
    pub secrets: Arc<dyn WebhookSecretGateway>,
    /// Where the tolerance comes from.
    pub policy: Arc<dyn WebhookPolicyGateway>,
    /// The used nonces.
    pub nonces: Arc<dyn WebhookNonceRepository<Tx>>,
    /// The identities that have an event.
    pub identities: Arc<dyn WebhookIdentityRepository<Tx>>,
}

/// The result of step 4.
#[derive(Debug, Clone)]
pub enum Admission {
    /// The nonce and the identity were both free, and are now used up.
    New,
    /// The identity has an event already. Nothing is used up.
    Duplicate,
    /// The nonce was taken. Nothing is used up.
    Rejected(Rejection),
}

impl<Tx: Sync> WebhookVerificationDomainService<Tx> {
    /// Steps 1 to 3 and the payload rules, as of the time `at`. They need no store.
    pub async fn examine(
        &self,
        source: &Source,
        request: &WebhookRequest,
        at: Timestamp,
    ) -> Result<Examination, GatewayError> {
        let tolerance = self.policy.timestamp_tolerance(&source.name).await?;
        let secrets = self.secrets.secrets(&source.name).await?;
        Ok(verification::examine(source, request, &secrets, tolerance, at))
    }

    /// Step 4 for a group, with the results of taking its webhooks one by one, in order.
    ///
    /// The nonce header is not signed, so whoever captures a request can resend it under a new nonce: the identity is
    /// what stops that. Keys are claimed for the group as a whole, not for each request, since a request that loses
    /// on one key must leave its other key to a later request of the same group.
    pub async fn admit(
        &self,
        transaction: &Tx,
        webhooks: &[&VerifiedWebhook],
        at: Timestamp,
    ) -> Result<Vec<Admission>, StoreError> {
        let nonces = webhooks.iter().filter_map(|webhook| webhook.nonce()).cloned().collect();
        let mut free_nonces = self.nonces.claim(transaction, nonces, at).await?;
        let has_free_nonce =
            |webhook: &VerifiedWebhook, free: &BTreeSet<_>| webhook.nonce().is_none_or(|nonce| free.contains(nonce));

        let hopeful = webhooks.iter().filter(|webhook| has_free_nonce(webhook, &free_nonces));
        let identities = hopeful.map(|webhook| webhook.identity()).collect();
        let mut free_identities = self.identities.claim(transaction, identities, at).await?;

        let decide = |webhook: &&VerifiedWebhook| {
            if !has_free_nonce(webhook, &free_nonces) {
                Admission::Rejected(Rejection::new(RejectionReason::NonceReused, "the nonce has been used before"))
            } else if free_identities.remove(&webhook.identity()) {
                webhook.nonce().map(|nonce| free_nonces.remove(nonce));
                Admission::New
            } else {
                Admission::Duplicate
            }
        };
        let admissions = webhooks.iter().map(decide).collect();

        self.nonces.release(transaction, free_nonces).await?;
        self.identities.release(transaction, free_identities).await?;
        Ok(admissions)
    }
}
