//! Runs of rejected requests.

use std::cmp::Reverse;

use chrono::TimeDelta;
use futures_util::future::try_join;
use hookproof_domain::{
    clock::Timestamp,
    diagnosis::Explanation,
    history::{Overview, Paging, Period, ReceiptFilter, floor_time, is_rejection},
    receipt::{Outcome, Receipt},
};

use crate::operations::{OperationError, Operations};

/// The latest run of one source's rejections with one outcome.
#[derive(Debug)]
pub struct RejectionRun {
    /// The source. All unknown sources count as one.
    pub source: String,
    /// How many such rejections the overview counts, in any run.
    pub count: u64,
    /// The latest.
    pub last: Receipt,
    /// Its likely cause.
    pub cause: Explanation,
    /// The minute in which the run began.
    pub began: Timestamp,
    /// Whether it really began earlier, before the overview's start.
    pub began_before: bool,
    /// When a request of the source was last accepted.
    pub accepted: Option<Timestamp>,
    /// Whether scanners cause such rejections on any public address.
    pub is_noise: bool,
    /// Whether nothing has been accepted since, and it is no noise.
    pub is_blocked: bool,
    /// Whether more are to be expected.
    pub is_ongoing: bool,
}

/// One source's rejections with one outcome.
pub(super) struct Kind<'a> {
    source: &'a str,
    outcome: Outcome,
    pub(super) count: u64,
}

/// A rejection this recent is likely to be followed by another.
const RECENT: TimeDelta = TimeDelta::minutes(15);
/// This long without a rejection ends a run, so a stray forgery in the morning does not date the evening's incident.
const PAUSE: TimeDelta = TimeDelta::hours(1);
const MINUTE: TimeDelta = TimeDelta::minutes(1);

/// Every kind in the overview: the latest first, and strangers' last.
pub(super) fn kinds(overview: &Overview) -> Vec<Kind<'_>> {
    let mut kinds: Vec<_> = (overview.sources.iter())
        .flat_map(|own| own.counts.iter().map(|(&outcome, &count)| Kind { source: &own.source, outcome, count }))
        .filter(|kind| is_rejection(kind.outcome))
        .collect();
    let last_step = |kind: &Kind<'_>| overview.buckets.iter().rposition(|step| step.counts.contains_key(&kind.outcome));
    kinds.sort_by_key(|kind| (kind.is_noise(), Reverse(last_step(kind)), Reverse(kind.count)));
    kinds
}

impl Kind<'_> {
    pub(super) async fn latest_run(
        &self,
        operations: &Operations,
        overview: &Overview,
    ) -> Result<Option<RejectionRun>, OperationError> {
        let Some(last) = self.latest(operations, self.outcome, Period::default()).await? else { return Ok(None) };
        let accepted = self.latest(operations, Outcome::Ok, Period::default());
        let (accepted, cause) = try_join(accepted, operations.explain(last.request_id)).await?;
        let accepted = accepted.map(|receipt| receipt.received_at);
        let is_blocked = !self.is_noise() && accepted.is_none_or(|at| at < last.received_at);
        // However slowly a sender sends, the run goes back at least to the last request that got through.
        let from = self.unbroken_since(overview, last.received_at);
        let from = accepted.filter(|_| is_blocked).map_or(from, |at| at.min(from));
        let began = self.first_minute(operations, from, last.received_at).await?;
        let before = Period { since: Some(began - PAUSE), until: Some(began.min(overview.since)) };
        let began_before =
            began - PAUSE < overview.since && self.latest(operations, self.outcome, before).await?.is_some();
        let is_recent = operations.now() - last.received_at < RECENT;
        Ok(Some(RejectionRun {
            source: self.source.into(),
            count: self.count,
            last,
            cause,
            began,
            began_before,
            accepted,
            is_noise: self.is_noise(),
            is_blocked,
            is_ongoing: is_blocked || is_recent && !self.is_noise(),
        }))
    }

    fn is_noise(&self) -> bool {
        matches!(self.outcome, Outcome::UnknownSource | Outcome::MethodNotAllowed)
    }

    /// The start of the first bar from which the outcome recurs, without a pause, up to `last`.
    fn unbroken_since(&self, overview: &Overview, last: Timestamp) -> Timestamp {
        let bars = overview.buckets.iter().rev().filter(|bar| bar.counts.contains_key(&self.outcome));
        bars.fold(last, |since, bar| {
            let pause = since - (bar.start + overview.window.step());
            if pause < PAUSE { since.min(bar.start) } else { since }
        })
    }

    /// The minute of the first rejection between `from` and `last`, which is one.
    async fn first_minute(
        &self,
        operations: &Operations,
        from: Timestamp,
        last: Timestamp,
    ) -> Result<Timestamp, OperationError> {
        let mut clear_until = floor_time(from, MINUTE);
        let mut earliest = floor_time(last, MINUTE);
        // Lists run newest first, so the oldest is found by halving.
        while clear_until < earliest {
            let middle = floor_time(clear_until + (earliest - clear_until) / 2, MINUTE) + MINUTE;
            let period = Period { since: Some(clear_until), until: Some(middle) };
            match self.latest(operations, self.outcome, period).await? {
                Some(receipt) => earliest = floor_time(receipt.received_at, MINUTE).min(middle - MINUTE),
                None => clear_until = middle,
            }
        }
        Ok(earliest)
    }

    async fn latest(
        &self,
        operations: &Operations,
        outcome: Outcome,
        period: Period,
    ) -> Result<Option<Receipt>, OperationError> {
        let filter =
            ReceiptFilter { source: Some(self.source.into()), outcomes: vec![outcome], period, ..Default::default() };
        Ok(operations.receipts(&filter, Paging { limit: 1, cursor: None }).await?.items.pop())
    }
}
