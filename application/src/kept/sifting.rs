//! Finding the kept rejections that an erasure takes.

use std::collections::{BTreeMap, BTreeSet};

use hookproof_domain::{
    history::{Erasure, EventState},
    id::Id,
    kept_rejection::KeptRejection,
    receipt::Receipt,
    source::{self, Source, SourceName, Sources},
};

use super::claims::{Claims, selects};
use crate::batches::Weighed;

/// Sorts kept rejections into those that an erasure selects, and those that go only as copies of an erased event.
pub(crate) struct Sifter<'a> {
    erasure: &'a Erasure,
    sources: &'a Sources,
    /// A source of each scheme. Any of them may have been meant by a request that reached none.
    readers: Vec<&'a Source>,
    /// The rows that were not selected, by their address and each mark of the event that they may be a copy of: the id
    /// that they claim, and the digest of their body.
    copies: BTreeMap<(String, String), Vec<Weighed>>,
    taken: BTreeSet<Id>,
    not_met: BTreeSet<Id>,
}

impl<'a> Sifter<'a> {
    pub(crate) fn new(erasure: &'a Erasure, sources: &'a Sources) -> Self {
        let named = erasure.selection.filter.source.as_deref().and_then(|name| sources.get(name));
        let readers = sources.iter().filter(|source| named.is_none_or(|named| named.name == source.name));
        let readers: BTreeMap<_, _> = readers.map(|source| (source.scheme.name(), source.as_ref())).collect();
        Self {
            erasure,
            sources,
            readers: readers.into_values().collect(),
            copies: BTreeMap::new(),
            taken: BTreeSet::new(),
            not_met: erasure.selection.ids.iter().copied().collect(),
        }
    }

    /// Whether its source was taken out of the settings, so that only its receipt tells what was read of it.
    pub(crate) fn needs_receipt(&self, kept: &KeptRejection) -> bool {
        !kept.was_unknown && self.sources.get(&kept.sent_to).is_none()
    }

    /// Returns the row if it is selected, and otherwise notes what it may be a copy of.
    pub(crate) fn sift(&mut self, kept: &KeptRejection, receipt: Option<&Receipt>) -> Option<Weighed> {
        let own = self.sources.get(&kept.sent_to);
        let mut readings = vec![own.map_or_else(|| Claims::recorded(receipt), |source| Claims::read(source, kept))];
        // Its source's scheme may be the mistake that refused it.
        if own.is_none() || !readings[0].is_in_form {
            readings.extend(self.readers.iter().map(|source| Claims::read(source, kept)));
        }
        let row = (kept.request_id, kept.request.body().len() as u64);
        let is_named = self.erasure.selection.ids.is_empty() || self.not_met.contains(&kept.request_id);
        // A request that came before its source had tenants is kept as an unknown one, but its path says whose it is.
        let meant = self.sources.at(&kept.sent_to);
        let wanted = self.erasure.selection.filter.source.as_deref();
        let is_anothers = meant.as_ref().zip(wanted).is_some_and(|(meant, wanted)| meant.name.as_str() != wanted);
        let is_in_reach = self.is_at_source(kept) || self.names_content() && !is_anothers;
        if is_named && is_in_reach && selects(self.erasure, kept, &readings) {
            self.not_met.remove(&kept.request_id);
            return Some(row);
        }
        let address = if own.is_none() && meant.is_none() && kept.was_unknown {
            SourceName::UNKNOWN.into()
        } else {
            kept.address()
        };
        let ids = readings.into_iter().filter(|it| own.is_some() || it.is_in_form).filter_map(|it| it.event_id);
        for mark in ids.chain([hex::encode(kept.request.body_sha256())]).collect::<BTreeSet<_>>() {
            self.copies.entry((address.clone(), mark)).or_default().push(row);
        }
        None
    }

    /// Those of the erasure's ids that have selected no kept rejection.
    pub(crate) fn ids_not_met(&self) -> BTreeSet<Id> {
        self.not_met.clone()
    }

    pub(crate) fn may_have_copies(&self) -> bool {
        !self.copies.is_empty()
    }

    /// The copies of these events, which were accepted with these receipts. Each row is given once.
    pub(crate) fn take_copies(&mut self, events: &[EventState], receipts: &[Receipt]) -> Vec<Weighed> {
        let ids = events.iter().map(|it| (&it.event.source, &it.event.tenant, &it.event.event_id));
        let digests = receipts.iter().filter_map(|it| Some((&it.source, &it.tenant, it.body_sha256.as_ref()?)));
        let mut rows = Vec::new();
        for (source, tenant, mark) in ids.chain(digests) {
            // Another tenant's request is no copy, whatever id it claims.
            for address in [&source::address(source, tenant.as_deref()), source, SourceName::UNKNOWN] {
                rows.extend(self.copies.remove(&(address.into(), mark.clone())).unwrap_or_default());
            }
        }
        rows.retain(|(id, _)| self.taken.insert(*id));
        rows
    }

    fn is_at_source(&self, kept: &KeptRejection) -> bool {
        let source = self.erasure.selection.filter.source.as_deref();
        source.is_none_or(|source| source == kept.sent_to || source == kept.room())
    }

    /// Whether the erasure says more than a source and a time, which would fit every stray request.
    fn names_content(&self) -> bool {
        let selection = &self.erasure.selection;
        !selection.ids.is_empty()
            || selection.filter.event_id.is_some()
            || selection.filter.subject.is_some()
            || selection.filter.tenant.is_some()
            || self.erasure.body_contains.is_some()
    }
}
