//! Keeps strangers from filling the disk with receipts.

use std::{collections::HashMap, num::NonZeroU32};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use hookproof_domain::{
    receipt::{Receipt, ReceiptAllowance},
    source::{SourceName, Sources},
};

/// How many requests that are not `OK` get a receipt of their own, for each source on each instance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FloodLimit {
    /// How many at once.
    pub burst: NonZeroU32,
    /// How fast that allowance refills.
    pub per_second: NonZeroU32,
}

/// The allowance of each source, and one for all unknown ones.
pub struct FloodGate(HashMap<String, DefaultDirectRateLimiter>);

impl FloodGate {
    /// Full allowances for these sources.
    pub fn new(sources: &Sources, limit: FloodLimit) -> Self {
        let quota = Quota::per_second(limit.per_second).allow_burst(limit.burst);
        let names = sources.iter().map(|source| source.name.as_str()).chain([SourceName::UNKNOWN]);
        Self(names.map(|name| (name.to_owned(), RateLimiter::direct(quota))).collect())
    }
}

impl ReceiptAllowance for FloodGate {
    fn allows(&self, receipt: &Receipt) -> bool {
        self.0.get(receipt.bounded_source()).is_none_or(|allowance| allowance.check().is_ok())
    }
}
