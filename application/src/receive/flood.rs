//! Keeps strangers from filling the disk with receipts.

use std::{collections::HashMap, num::NonZeroU32};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use hookproof_domain::{
    receipt::Outcome,
    source::{SourceName, Sources},
};

use super::Entry;

/// How many requests that are not `OK` get a receipt of their own, for each source on each instance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FloodLimit {
    /// How many at once.
    pub burst: NonZeroU32,
    /// How fast that allowance refills.
    pub per_second: NonZeroU32,
}

pub(super) struct FloodGate(HashMap<String, DefaultDirectRateLimiter>);

impl FloodGate {
    pub(super) fn new(sources: &Sources, limit: FloodLimit) -> Self {
        let quota = Quota::per_second(limit.per_second).allow_burst(limit.burst);
        let names = sources.iter().map(|source| source.name.as_str()).chain([SourceName::UNKNOWN]);
        Self(names.map(|name| (name.to_owned(), RateLimiter::direct(quota))).collect())
    }

    /// Decides, once its outcome is known, whether the entry shares a receipt.
    pub(super) fn judge(&self, entry: &mut Entry) {
        if entry.receipt.outcome != Outcome::Ok && entry.shares_receipt.is_none() {
            let allowance = self.0.get(entry.receipt.bounded_source());
            entry.shares_receipt = Some(allowance.is_some_and(|allowance| allowance.check().is_err()));
        }
    }
}
