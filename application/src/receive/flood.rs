//! Keeps strangers from filling the disk with receipts.

use std::{collections::HashMap, num::NonZeroU32, time::Duration};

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
    /// How long that allowance takes to regain one.
    pub refill: Duration,
}

/// The allowances of each source, and of all unknown ones together.
pub struct FloodGate(HashMap<String, Allowances>);

/// They are apart, so that strangers cannot crowd a sender's duplicates out of their receipts.
struct Allowances {
    well_signed: DefaultDirectRateLimiter,
    others: DefaultDirectRateLimiter,
}

impl FloodGate {
    /// Full allowances for these sources.
    pub fn new(sources: &Sources, limit: FloodLimit) -> Self {
        let quota =
            Quota::with_period(limit.refill).unwrap_or(Quota::per_second(NonZeroU32::MAX)).allow_burst(limit.burst);
        let full = || Allowances { well_signed: RateLimiter::direct(quota), others: RateLimiter::direct(quota) };
        let names = sources.iter().map(|source| source.name.as_str()).chain([SourceName::UNKNOWN]);
        Self(names.map(|name| (name.to_owned(), full())).collect())
    }
}

impl ReceiptAllowance for FloodGate {
    fn allows(&self, receipt: &Receipt) -> bool {
        let Some(own) = self.0.get(receipt.bounded_source()) else { return true };
        let allowance = if receipt.is_well_signed() { &own.well_signed } else { &own.others };
        allowance.check().is_ok()
    }
}
