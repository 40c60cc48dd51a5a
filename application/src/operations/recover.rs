//! Accepting kept rejections that verify now that a mistake has been mended.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use chrono::TimeDelta;
use hookproof_domain::{
    history::{Period, Recovery},
    identity::Identity,
    kept_rejection::{KEPT_FOR, KeptRejection},
    receipt::Outcome,
    source::Source,
    verification::{Arrival, Reception},
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{OperationError, Operations, counted, remarks, writes::Verified};
use crate::{kept::KeptWalk, parameters::BadFilter};

/// What a recovery did or, in a dry run, would do.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Recovered {
    /// Whether nothing was changed.
    pub dry_run: bool,
    /// The kept rejections that were examined again: the sum of the other counts.
    pub examined: u64,
    /// Those that became events.
    pub recovered: u64,
    /// Those that verify, but whose event was stored already.
    pub duplicates: u64,
    /// Those that verify, but are no event, break the scheme's payload rules or are too large. They stay kept.
    pub invalid: u64,
    /// Those that still fail verification. They stay kept.
    pub still_rejected: u64,
}

impl Operations {
    /// Examines kept rejections as of their arrival, oldest first, and stores the events of those that pass.
    ///
    /// Identity alone then decides: the nonce may since have been used by the sender's own retry.
    pub async fn recover(&self, recovery: &Recovery, dry_run: bool) -> Result<Recovered, OperationError> {
        let source = self.configured(&recovery.source)?;
        let period = Period { since: recovery.period.since.max(Some(self.now() - KEPT_FOR)), ..recovery.period };
        let mut report = Recovered { dry_run, ..Recovered::default() };
        let mut seen = BTreeSet::new();
        let mut walk = KeptWalk::start(&*self.parts.kept, Some(&recovery.sent_to), period).await?;
        while let Some(batch) = walk.next().await? {
            let verified = self.examine_again(source, &batch, recovery.clock_offset, &mut report).await?;
            let outcomes =
                if dry_run { self.foresee(&verified, &mut seen).await? } else { self.admit(verified).await? };
            for outcome in outcomes {
                *if outcome == Outcome::Ok { &mut report.recovered } else { &mut report.duplicates } += 1;
            }
        }
        let Recovered { recovered, duplicates, invalid, still_rejected, .. } = report;
        if !dry_run && recovered + duplicates > 0 {
            tracing::info!(source = %source.name, recovered, duplicates, still_rejected, "rejections recovered");
        }
        Ok(Recovered { examined: recovered + duplicates + invalid + still_rejected, ..report })
    }

    fn configured(&self, name: &str) -> Result<&Source, BadFilter> {
        let names = || self.sources().iter().map(|source| source.name.as_str()).collect::<Vec<_>>().join(", ");
        let source = self.sources().get(name);
        source.map(AsRef::as_ref).ok_or_else(|| BadFilter::value("source", name, &format!("one of {}", names())))
    }

    async fn examine_again(
        &self,
        source: &Source,
        batch: &[KeptRejection],
        clock_offset: TimeDelta,
        report: &mut Recovered,
    ) -> Result<Vec<Verified>, OperationError> {
        // The first release recorded the address only in the receipt.
        let ids: Vec<_> = batch.iter().filter(|kept| kept.client_ip.is_none()).map(|kept| kept.request_id).collect();
        let rejected = self.parts.receipts.find(&ids).await?.into_iter();
        let senders: BTreeMap<_, _> = rejected.filter_map(|old| Some((old.request_id, old.client_ip?))).collect();
        let mut verified = Vec::new();
        for kept in batch {
            let client_ip = kept.client_ip.or_else(|| senders.get(&kept.request_id).copied());
            let arrival = Arrival { source, request: &kept.request, client_ip, at: kept.received_at - clock_offset };
            let verification = self.writes.examine(arrival).await?.recovered(kept.request_id, self.now());
            // A request that reached another source, or none, was read under another limit.
            let fits = kept.request.body().len() <= source.max_body_bytes;
            match verification.reception() {
                _ if fits && verification.webhook().is_some() => {
                    verified.push(Verified { kept: kept.request_id, verification })
                }
                Reception::Rejected(_) => report.still_rejected += 1,
                _ => report.invalid += 1,
            }
        }
        Ok(verified)
    }

    async fn admit(&self, verified: Vec<Verified>) -> Result<Vec<Outcome>, OperationError> {
        let receipts = self.writes.recover(&verified, self.now()).await?;
        for receipt in receipts.iter().filter(|receipt| receipt.outcome == Outcome::Ok) {
            self.parts.telemetry.metrics.event(&receipt.source, receipt.event_type.as_deref());
            self.parts.arrivals.announce(&receipt.source);
        }
        Ok(receipts.iter().map(|receipt| receipt.outcome).collect())
    }

    /// The outcomes that [`Self::admit`] would give, if the identities in `seen` had been admitted before.
    async fn foresee(
        &self,
        verified: &[Verified],
        seen: &mut BTreeSet<Identity>,
    ) -> Result<Vec<Outcome>, OperationError> {
        let webhooks = verified.iter().filter_map(|verified| verified.verification.webhook());
        let identities: Vec<_> = webhooks.map(|webhook| webhook.identity()).collect();
        seen.extend(self.parts.events.taken(&identities).await?);
        Ok(identities.into_iter().map(|new| if seen.insert(new) { Outcome::Ok } else { Outcome::Duplicate }).collect())
    }
}

impl fmt::Display for Recovered {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.dry_run { "Would recover" } else { "Recovered" };
        let events = counted(self.recovered, "event");
        let kept = counted(self.examined, "kept rejection");
        let remarks = remarks(&[
            (self.duplicates, "Duplicates of stored events"),
            (self.invalid, "Well signed, but not valid events"),
            (self.still_rejected, "Still failing verification"),
        ]);
        write!(formatter, "{verb} {events} from {kept}.{remarks}")
    }
}
