//! Findings about rejected requests.

use std::cmp::Reverse;

use chrono::TimeDelta;
use futures_util::future::try_join;
use hookproof_application::operations::{OperationError, Operations};
use hookproof_domain::{
    clock::Timestamp,
    history::{Overview, Paging, Period, ReceiptFilter, floor_time, is_rejection},
    receipt::{Outcome, Receipt},
};
use maud::html;

use super::{Finding, Urgency};
use crate::console::{
    view::{
        figures::{ago, counted, minute},
        parts::{badge, explanation},
        text::foreign,
    },
    visit::Visit,
};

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
    pub(super) async fn finding(&self, visit: &Visit, overview: &Overview) -> Result<Option<Finding>, OperationError> {
        let operations = &visit.operations;
        let Some(last) = self.latest(operations, self.outcome, Period::default()).await? else { return Ok(None) };
        let accepted = self.latest(operations, Outcome::Ok, Period::default());
        let (accepted, cause) = try_join(accepted, operations.explain(last.request_id)).await?;
        let accepted = accepted.map(|receipt| receipt.received_at);
        let blocked = !self.is_noise() && accepted.is_none_or(|at| at < last.received_at);
        // However slowly a sender sends, the run goes back at least to the last request that got through.
        let from = self.unbroken_since(overview, last.received_at);
        let from = accepted.filter(|_| blocked).map_or(from, |at| at.min(from));
        let began = self.first_minute(operations, from, last.received_at).await?;
        let before = Period { since: Some(began - PAUSE), until: Some(began.min(overview.since)) };
        let began_before =
            began - PAUSE < overview.since && self.latest(operations, self.outcome, before).await?.is_some();
        let ongoing = blocked || !self.is_noise() && visit.now - last.received_at < RECENT;
        let list = visit.receipts().with("source", self.source).with("outcome", self.outcome);
        let extent = html! {
            li {
                a href=(list.with_time("since", overview.since)) { (counted(self.count, "request")) }
                " in this period, "
                a href=(visit.receipts().join(last.request_id)) { "the last " (ago(last.received_at, visit.now)) }
            }
            li {
                "The latest run began " @if began_before { "before " } @else { "at " }
                strong { (minute(began, visit.now)) }
            }
            @match accepted {
                Some(at) if blocked => li.alarm { "Nothing accepted since " (minute(at, visit.now)) },
                None if blocked => li.alarm { "No accepted request is on record" },
                Some(_) if !self.is_noise() => li { "Others have been accepted since" },
                _ => {}
            }
        };
        Ok(Some(Finding {
            urgency: if ongoing { Urgency::High } else { Urgency::Low },
            title: html! { (foreign(self.source)) " " (badge(self.outcome)) },
            extent,
            cause: explanation(&cause),
        }))
    }

    /// Scanners cause these on any public address.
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
        let (mut clear_until, mut earliest) = (floor_time(from, MINUTE), floor_time(last, MINUTE));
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
