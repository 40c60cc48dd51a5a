//! Finding the likely cause of a rejection.

use std::sync::Arc;

use hookproof_domain::{
    diagnosis::{self, Case, Cause, Explanation, Suspect},
    id::Id,
    kept_rejection::KEPT_FOR,
    secret::WebhookSecret,
    source::Source,
};

use super::{OperationError, Operations, walk::interrupted};

impl Operations {
    /// The likely cause of a receipt's outcome, in words that hold no secret, signature or body.
    pub async fn explain(&self, id: Id) -> Result<Explanation, OperationError> {
        let receipt = self.receipt(id).await?;
        let kept = self.parts.kept.find(id).await?.filter(|kept| kept.received_at >= self.now() - KEPT_FOR);
        let (mut sources, mut unread) = (Vec::<(Arc<Source>, Arc<[WebhookSecret]>)>::new(), Vec::new());
        for source in self.sources().iter() {
            let secrets = match self.parts.secrets.secrets(&source.name).await {
                Ok(secrets) => secrets,
                Err(error) if kept.is_some() && source.name.as_str() == receipt.source => return Err(error.into()),
                // Whoever looks into one source need not hold every other's secret.
                Err(_) => {
                    unread.push(source.name.as_str());
                    Arc::default()
                }
            };
            sources.push((source.clone(), secrets));
        }
        let explain = move || {
            let suspects = sources.iter().map(|(source, secrets)| Suspect { source, secrets });
            let (own, others): (Vec<_>, Vec<_>) = suspects.partition(|own| own.source.name.as_str() == receipt.source);
            let kept = kept.as_ref().map(|kept| &kept.request);
            diagnosis::explain(&Case { receipt: &receipt, kept, source: own.first().copied(), others: &others })
        };
        let mut explanation = tokio::task::spawn_blocking(explain).await.map_err(interrupted)?;
        if explanation.cause == Cause::NothingFits && !unread.is_empty() {
            explanation.advice +=
                &format!(" The secrets of {} could not be read, and were not tried.", unread.join(", "));
        }
        Ok(explanation)
    }
}
