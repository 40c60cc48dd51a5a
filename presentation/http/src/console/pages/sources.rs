//! The overview's figures: of all sources, of each, and of each consumer.

use hookproof_domain::{
    history::{Backlog, Overview, SourceOverview, is_rejection, names_consumers},
    receipt::Outcome,
};
use maud::{Markup, html};

use crate::console::{
    link::Link,
    view::{
        chart::Counts,
        figures::{ago, number, span},
        parts::{badge, listing},
        text::foreign,
    },
    visit::Visit,
};

/// A number, and the list of what it counts.
struct Figure {
    label: &'static str,
    value: u64,
    /// Deliveries to several consumers have none, since a list has an event once.
    list: Option<Link>,
    alarming: bool,
}

pub(super) fn tiles(visit: &Visit, overview: &Overview, totals: &Counts) -> Markup {
    let backlog = overview.sources.iter().map(|source| source.backlog).sum();
    let is_listed = overview.sources.iter().all(|source| source.consumers.len() <= 1);
    let figures =
        [requests(overview, &visit.receipts(), totals), deliveries(is_listed.then(|| visit.events()), &backlog)];
    html! {
        ul.tiles {
            @for Figure { label, value, list, alarming } in figures.into_iter().flatten() {
                @let target = list.map_or("#sources".into(), |list| list.to_string());
                li { a.card href=(target) { small { (label) } " " strong.alarm[alarming] { (number(value)) } } }
            }
        }
    }
}

pub(super) fn table(visit: &Visit, overview: &Overview) -> Markup {
    let mut rows = Vec::new();
    for source in &overview.sources {
        rows.push(source_row(visit, overview, source));
        if names_consumers(&source.consumers) {
            rows.extend(source.consumers.iter().map(|(name, own)| consumer_row(visit, &source.source, name, own)));
        }
    }
    listing(["Source", "Accepted", "Rejected", "Backlog", "Oldest waiting", "Dead", "Last receipt"], rows.into_iter())
}

fn source_row(visit: &Visit, overview: &Overview, source: &SourceOverview) -> [Markup; 7] {
    let receipts = visit.receipts().with("source", &source.source);
    let events = (source.consumers.len() <= 1).then(|| visit.events().with("source", &source.source));
    let [accepted, rejected] = requests(overview, &receipts, &source.counts).map(cell);
    let [waiting, dead] = deliveries(events, &source.backlog).map(cell);
    let last_receipt = html! {
        @match &source.last_receipt {
            Some(receipt) => {
                a href=(visit.receipts().join(receipt.request_id)) { (ago(receipt.received_at, visit.now)) }
                " " (badge(receipt.outcome))
            }
            None => span.muted { "None yet" },
        }
    };
    let name = html! { a href=(receipts) { (foreign(&source.source)) } };
    [name, accepted, rejected, waiting, oldest(visit, &source.backlog), dead, last_receipt]
}

fn consumer_row(visit: &Visit, source: &str, consumer: &str, backlog: &Backlog) -> [Markup; 7] {
    let events = visit.events().with("source", source).with("consumer", consumer);
    let name = html! {
        span.consumer { span.muted { (foreign(source)) " / " } a href=(events) { (consumer) } }
        @if visit.operations.sources().consumer(source, consumer).is_none() { " " (badge("removed")) }
    };
    let [waiting, dead] = deliveries(Some(events), backlog).map(cell);
    [name, html! {}, html! {}, waiting, oldest(visit, backlog), dead, html! {}]
}

fn requests(overview: &Overview, receipts: &Link, counts: &Counts) -> [Figure; 2] {
    let accepted = counts.get(&Outcome::Ok).copied().unwrap_or(0);
    let rejected = counts.iter().filter(|(outcome, _)| is_rejection(**outcome)).map(|(_, count)| count).sum();
    let list = |outcome| Some(receipts.clone().with("outcome", outcome).with_time("since", overview.since));
    [
        Figure { label: "Accepted", value: accepted, list: list("OK"), alarming: false },
        Figure { label: "Rejected", value: rejected, list: list("rejected"), alarming: rejected > 0 },
    ]
}

fn deliveries(events: Option<Link>, backlog: &Backlog) -> [Figure; 2] {
    let list = |status| events.clone().map(|events| events.with("status", status));
    [
        Figure { label: "Backlog now", value: backlog.waiting(), list: list("pending,processing"), alarming: false },
        Figure { label: "Dead now", value: backlog.dead, list: list("dead"), alarming: backlog.dead > 0 },
    ]
}

fn cell(Figure { value, list, alarming, .. }: Figure) -> Markup {
    match list {
        _ if value == 0 => html! { span.muted { "0" } },
        Some(list) => html! { a.alarm[alarming] href=(list) { (number(value)) } },
        None => html! { span.alarm[alarming] { (number(value)) } },
    }
}

fn oldest(visit: &Visit, backlog: &Backlog) -> Markup {
    html! { @if let Some(at) = backlog.oldest_waiting_at { (span(visit.now - at)) } }
}
