//! Erasing what is stored about a person.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    time::Duration,
};

use hookproof_domain::{
    event::Event,
    history::{Erasure, Selection, claimed_subject},
    id::Id,
    kept_rejection::KeptRejection,
    service,
    verification::Facts,
};
use memchr::memmem;
use serde::Serialize;

use super::{
    OperationError, Operations, counted, remarks,
    walk::{self, Walk},
};

/// What an erasure did or, in a dry run, would do.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Erased {
    /// Whether nothing was changed.
    pub dry_run: bool,
    /// The events that were selected.
    pub matched: u64,
    /// Those that lost their content now.
    pub erased: u64,
    /// Those that had been erased before.
    pub already_erased: u64,
    /// The kept rejections that were deleted.
    pub kept_rejections: u64,
    /// The ids that selected neither an event nor a kept rejection.
    pub not_found: Vec<Id>,
}

/// The kept rejections that were not selected themselves, by their source and the event that they may be a copy of:
/// the id that they claim or, without one, the digest of their body.
type Copies = BTreeMap<(String, String), Vec<Weighed>>;

/// A row's id, and the length of its body.
type Weighed = (Id, u64);

/// A transaction takes no further body past this: MySQL copies each into its binary log.
const BATCH_BYTES: u64 = 8 << 20;

impl Operations {
    /// Clears the events' bodies, headers, subjects and errors, and deletes the kept rejections that match too.
    ///
    /// Identities stay, so an erased event does not come back with a retry.
    pub async fn erase(&self, erasure: &Erasure, dry_run: bool) -> Result<Erased, OperationError> {
        if erasure.selection.is_unrestricted() && erasure.body_contains.is_none() {
            return Err(walk::unrestricted());
        }
        let mut report = Erased { dry_run, ..Erased::default() };
        let mut missing = BTreeSet::from_iter(erasure.selection.ids.clone());
        // Rejections go first: one that a recovery takes meanwhile is an event by the time that those are walked.
        let mut copies = self.erase_rejections(erasure, &mut missing, &mut report).await?;
        let mut walk = Walk::new(self, &erasure.selection);
        while let Some(mut events) = walk.next().await? {
            if let Some(needle) = &erasure.body_contains {
                let holding = self.parts.events.containing(&ids(&events), needle).await?;
                events.retain(|event| holding.contains(&event.id));
            }
            events.iter().for_each(|event| _ = missing.remove(&event.id));
            self.erase_events(&events, &mut copies, &mut report).await?;
        }
        if !dry_run && report.erased + report.kept_rejections > 0 {
            tracing::info!(events = report.erased, kept_rejections = report.kept_rejections, "events erased");
        }
        Ok(Erased { not_found: missing.into_iter().collect(), ..report })
    }

    async fn erase_rejections(
        &self,
        erasure: &Erasure,
        missing: &mut BTreeSet<Id>,
        report: &mut Erased,
    ) -> Result<Copies, OperationError> {
        let (mut copies, mut after, started) = (Copies::new(), None, self.now());
        loop {
            let source = erasure.selection.filter.source.as_deref();
            let batch = self.parts.kept.batch(source, Default::default(), after).await?;
            let mut selected = Vec::new();
            for kept in &batch {
                let (facts, subject) = self.claims(kept).await?;
                let row = (kept.request_id, kept.request.body().len() as u64);
                let is_named = erasure.selection.ids.is_empty() || missing.contains(&kept.request_id);
                if is_named && selects(erasure, kept, &facts, subject) {
                    missing.remove(&kept.request_id);
                    selected.push(row);
                } else {
                    let original = facts.event_id.unwrap_or_else(|| hex::encode(kept.request.body_sha256()));
                    copies.entry((kept.source.to_string(), original)).or_default().push(row);
                }
            }
            self.discard(&selected, report).await?;
            match batch.last() {
                Some(last) if last.received_at <= started => after = Some(last.request_id),
                _ => return Ok(copies),
            }
        }
    }

    async fn erase_events(
        &self,
        events: &[Event],
        copies: &mut Copies,
        report: &mut Erased,
    ) -> Result<(), OperationError> {
        if !copies.is_empty() {
            let receipts = self.parts.receipts.find(&ids(events)).await?.into_iter();
            let digests = receipts.filter_map(|receipt| Some((receipt.source, receipt.body_sha256?)));
            let originals = events.iter().map(|event| (event.source.clone(), event.event_id.clone())).chain(digests);
            let kept: Vec<_> = originals.filter_map(|original| copies.remove(&original)).flatten().collect();
            // Before the events, whose subjects and bodies are what a second run would find them by.
            self.discard(&kept, report).await?;
        }
        let mut states = self.parts.events.states(&ids(events)).await?;
        if !report.dry_run {
            for ids in batches(&states.drain(..).map(|state| (state.event.id, state.bytes)).collect::<Vec<_>>()) {
                states.extend(self.writes.erase(&ids, self.now()).await?);
            }
        }
        for state in states {
            report.matched += 1;
            *if state.event.erased_at.is_some() { &mut report.already_erased } else { &mut report.erased } += 1;
        }
        Ok(())
    }

    async fn discard(&self, kept: &[Weighed], report: &mut Erased) -> Result<(), OperationError> {
        for ids in batches(kept) {
            report.kept_rejections += if report.dry_run { ids.len() as u64 } else { self.writes.discard(&ids).await? };
        }
        Ok(())
    }

    /// What a rejected request says of itself, and its subject. Without its source, only its receipt can tell.
    async fn claims(&self, kept: &KeptRejection) -> Result<(Facts, Option<String>), OperationError> {
        if let Some(source) = self.sources().get(kept.source.as_str()) {
            let examined = service::examine(source, &kept.request, &[], Duration::ZERO, kept.received_at);
            return Ok((examined.facts, claimed_subject(source, &kept.request)));
        }
        let receipt = self.parts.receipts.find(&[kept.request_id]).await?.pop();
        let (event_id, event_type) = receipt.map(|receipt| (receipt.event_id, receipt.event_type)).unwrap_or_default();
        Ok((Facts { event_id, event_type, ..Facts::default() }, None))
    }
}

/// Whether a rejected request meets the filters by its own account. It has no status, so it meets none on that.
fn selects(erasure: &Erasure, kept: &KeptRejection, facts: &Facts, subject: Option<String>) -> bool {
    let Erasure { selection: Selection { filter, .. }, body_contains } = erasure;
    let claims =
        [(&filter.event_id, &facts.event_id), (&filter.event_type, &facts.event_type), (&filter.subject, &subject)];
    let holds = |text| memmem::find(kept.request.body(), text).is_some();
    filter.statuses.is_empty()
        && filter.period.since.is_none_or(|since| since <= kept.received_at)
        && filter.period.until.is_none_or(|until| kept.received_at < until)
        && claims.iter().all(|(wanted, claimed)| wanted.is_none() || wanted == claimed)
        && body_contains.as_ref().is_none_or(|needle| needle.spellings().any(holds))
}

fn ids(events: &[Event]) -> Vec<Id> {
    events.iter().map(|event| event.id).collect()
}

fn batches(rows: &[Weighed]) -> Vec<Vec<Id>> {
    let (mut batches, mut bytes) = (Vec::<Vec<Id>>::new(), 0);
    for &(id, length) in rows {
        match batches.last_mut().filter(|_| bytes < BATCH_BYTES) {
            Some(batch) => batch.push(id),
            None => {
                batches.push(vec![id]);
                bytes = 0;
            }
        }
        // So that empty bodies fill a batch too.
        bytes += length.max(4 << 10);
    }
    batches
}

impl fmt::Display for Erased {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.dry_run { "Would erase" } else { "Erased" };
        let (events, kept) = (counted(self.erased, "event"), counted(self.kept_rejections, "kept rejection"));
        let remarks = remarks(&[(self.already_erased, "Erased before"), (self.not_found.len() as u64, "Not found")]);
        write!(formatter, "{verb} {events} and {kept}.{remarks}")
    }
}
