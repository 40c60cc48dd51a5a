//! Findings about events that were accepted but not handled.

use chrono::TimeDelta;
use hookproof_application::operations::OperationError;
use hookproof_domain::{
    event::{Event, EventStatus},
    history::{EventFilter, Paging, Period, SourceOverview},
};
use maud::{Markup, html};

use super::{Finding, Urgency};
use crate::console::{
    view::{
        figures::{counted, minute},
        parts::{badge, command},
        text::foreign,
    },
    visit::Visit,
};

/// An event that has waited this long is worth a look.
const OVERDUE: TimeDelta = TimeDelta::minutes(15);

pub(super) async fn findings(visit: &Visit, overview: &SourceOverview) -> Result<Vec<Finding>, OperationError> {
    let SourceOverview { source, backlog, .. } = overview;
    let list = |status| visit.events().with("source", source).with("status", status);
    let newest = async |statuses: &[EventStatus], until| {
        let (source, period) = (Some(source.clone()), Period { since: None, until });
        let filter = EventFilter { source, statuses: statuses.into(), period, ..Default::default() };
        visit.operations.events(&filter, Paging { limit: 1, cursor: None }).await.map(|mut page| page.items.pop())
    };
    let waiting = backlog.pending + backlog.processing;
    let mut findings = Vec::new();
    if backlog.dead > 0
        && let Some(event) = newest(&[EventStatus::Dead], None).await?
    {
        findings.push(Finding {
            urgency: Urgency::High,
            title: html! { (foreign(source)) " " (badge(EventStatus::Dead)) },
            extent: html! {
                li { a href=(list("dead")) { (counted(backlog.dead, "event")) } " given up on" }
                (arrival(visit, "The newest", &event))
            },
            cause: html! {
                (last_error(&event))
                p.muted { "Mend the consumer, then replay one from its page, or all of them:" }
                (command(&format!("events replay --source {source} --status dead")))
            },
        });
    }
    if let Some(oldest) = backlog.oldest_waiting_at.filter(|&at| visit.now - at > OVERDUE)
        && let Some(event) =
            newest(&[EventStatus::Pending, EventStatus::Processing], Some(oldest + TimeDelta::microseconds(1))).await?
    {
        findings.push(Finding {
            urgency: Urgency::Medium,
            title: html! { (foreign(source)) " " span.badge { "overdue" } },
            extent: html! {
                li { a href=(list("pending,processing")) { (counted(waiting, "event")) } " waiting" }
                (arrival(visit, "The oldest", &event))
            },
            cause: html! {
                @if event.attempts == 0 && event.last_error.is_none() {
                    p { "No consumer has taken it." }
                    p.muted { "Check that the source's handler, forward URL or pulling worker is set up and running." }
                } @else {
                    (last_error(&event))
                    p.muted { "It has had " (counted(event.attempts.into(), "attempt")) " and will get another." }
                }
            },
        });
    }
    Ok(findings)
}

fn arrival(visit: &Visit, which: &str, event: &Event) -> Markup {
    html! {
        li {
            a href=(visit.events().join(event.id)) { (which) }
            " arrived at " strong { (minute(event.received_at, visit.now)) }
        }
    }
}

fn last_error(event: &Event) -> Markup {
    html! { @if let Some(error) = &event.last_error { p { "Its last error: " code { (foreign(error)) } } } }
}
