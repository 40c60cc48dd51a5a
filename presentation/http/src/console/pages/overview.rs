//! The overview: what is failing, outcomes over time, and each source's state.

use hookproof_application::operations::OperationError;
use hookproof_domain::{
    history::{Overview, SourceOverview, Window, is_rejection},
    receipt::Outcome,
};
use maud::{Markup, html};
use strum::VariantArray;

use super::findings;
use crate::console::{
    link::Link,
    problem::Problem,
    view::{
        chart::{Chart, Counts},
        figures::{ago, number, span},
        layout::{Page, Section},
        parts::{badge, command, empty, listing},
        text::foreign,
    },
    visit::Visit,
};

pub async fn page(visit: &Visit) -> Result<Page, Problem> {
    // Only the window is read, since mail and chat programs add parameters of their own to a link.
    let window = visit.pairs().filter(|(name, _)| *name == "window");
    let window: Window = visit.operations.parse(window).map_err(OperationError::from)?;
    let overview = visit.operations.overview(window).await?;
    let findings = findings::render(visit, &overview).await?;
    let totals = Chart(&overview).totals();
    let content = html! {
        .spread {
            h1 { "Overview" }
            nav.segments aria-label="Period" {
                @for &other in Window::VARIANTS {
                    @let current = (other == window).then_some("true");
                    a href=(visit.root.clone().with("window", other)) aria-current=[current] { (name(other)) }
                }
            }
        }
        (tiles(visit, &overview, &totals))
        @if let Some(findings) = findings {
            section.card { h2 { "Needs attention" } (findings) }
        } @else if !totals.is_empty() {
            section.card.notice.good {
                p {
                    strong { "Nothing is failing." }
                    " No request was rejected in this period, and no event is dead or overdue."
                }
            }
        }
        section.card {
            @if totals.is_empty() {
                (no_requests(visit))
            } @else {
                .spread { h2 { "Requests by outcome" } small { "Each bar is " (step_name(window)) } }
                (Chart(&overview).render(&visit.receipts()))
            }
        }
        section.card {
            .spread {
                h2 { "Sources" }
                small {
                    @match overview.last_cleanup {
                        Some(at) => { "Last cleanup " (ago(at, visit.now)) }
                        None => "No cleanup has run yet",
                    }
                }
            }
            (listing(
                ["Source", "Accepted", "Rejected", "Backlog", "Oldest waiting", "Dead", "Last receipt"],
                overview.sources.iter().map(|source| row(visit, &overview, source)),
            ))
        }
    };
    Ok(Page::new("Overview", Some(Section::Overview), content))
}

/// A number, and the list of what it counts.
struct Figure {
    label: &'static str,
    value: u64,
    list: Link,
    alarming: bool,
}

/// The four figures of one source, or of all.
fn figures(visit: &Visit, overview: &Overview, source: Option<&str>, counts: &Counts) -> [Figure; 4] {
    let sources = overview.sources.iter().filter(|own| source.is_none_or(|source| source == own.source));
    let backlogs = sources.map(|own| own.backlog);
    let waiting = backlogs.clone().map(|backlog| backlog.pending + backlog.processing).sum();
    let dead = backlogs.map(|backlog| backlog.dead).sum();
    let accepted = counts.get(&Outcome::Ok).copied().unwrap_or(0);
    let rejected = counts.iter().filter(|(outcome, _)| is_rejection(**outcome)).map(|(_, count)| count).sum();
    let receipts = |outcome| {
        visit.receipts().with_some("source", source).with("outcome", outcome).with_time("since", overview.since)
    };
    let events = |status| visit.events().with_some("source", source).with("status", status);
    [
        Figure { label: "Accepted", value: accepted, list: receipts("OK"), alarming: false },
        Figure { label: "Rejected", value: rejected, list: receipts("rejected"), alarming: rejected > 0 },
        Figure { label: "Backlog now", value: waiting, list: events("pending,processing"), alarming: false },
        Figure { label: "Dead now", value: dead, list: events("dead"), alarming: dead > 0 },
    ]
}

fn tiles(visit: &Visit, overview: &Overview, totals: &Counts) -> Markup {
    html! {
        ul.tiles {
            @for Figure { label, value, list, alarming } in figures(visit, overview, None, totals) {
                li { a.card href=(list) { small { (label) } " " strong.alarm[alarming] { (number(value)) } } }
            }
        }
    }
}

fn row(visit: &Visit, overview: &Overview, source: &SourceOverview) -> [Markup; 7] {
    let [accepted, rejected, backlog, dead] =
        figures(visit, overview, Some(&source.source), &source.counts).map(|figure| match figure.value {
            0 => html! { span.muted { "0" } },
            value => html! { a.alarm[figure.alarming] href=(figure.list) { (number(value)) } },
        });
    let last_receipt = html! {
        @match &source.last_receipt {
            Some(receipt) => {
                a href=(visit.receipts().join(receipt.request_id)) { (ago(receipt.received_at, visit.now)) }
                " " (badge(receipt.outcome))
            }
            None => span.muted { "None yet" },
        }
    };
    let name = html! { a href=(visit.receipts().with("source", &source.source)) { (foreign(&source.source)) } };
    let oldest = html! { @if let Some(at) = source.backlog.oldest_waiting_at { (span(visit.now - at)) } };
    [name, accepted, rejected, backlog, oldest, dead, last_receipt]
}

fn no_requests(visit: &Visit) -> Markup {
    let help = html! {
        @if let Some(source) = visit.operations.sources().iter().next() {
            p {
                "Senders post to " code { "/webhooks/" (source.name) } " on the intake port. "
                "To see a request arrive, send a signed sample:"
            }
            (command(&format!("send {}", source.name)))
        }
    };
    empty("No requests in this period", help)
}

fn name(window: Window) -> &'static str {
    match window {
        Window::Hour => "Last hour",
        Window::Day => "24 hours",
        Window::Week => "7 days",
    }
}

fn step_name(window: Window) -> &'static str {
    match window {
        Window::Hour => "a minute",
        Window::Day => "an hour",
        Window::Week => "six hours",
    }
}
