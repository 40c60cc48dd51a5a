//! Findings about events that were accepted but not handled.

use hookproof_application::operations::Stuck;
use hookproof_domain::event::{Event, EventStatus};
use maud::{Markup, html};

use super::card::Card;
use crate::console::{
    view::{
        figures::{counted, minute},
        parts::{badge, command},
        text::foreign,
    },
    visit::Visit,
};

pub(super) fn dead(visit: &Visit, Stuck { count, example: event }: &Stuck) -> Card {
    let list = visit.events().with("source", &event.source).with("status", "dead");
    Card {
        title: html! { (foreign(&event.source)) " " (badge(EventStatus::Dead)) },
        extent: html! {
            li { a href=(list) { (counted(*count, "event")) } " given up on" }
            (arrival(visit, "The newest", event))
        },
        cause: html! {
            (last_error(event))
            p.muted { "Mend the consumer, then replay one from its page, or all of them:" }
            (command(&format!("events replay --source {} --status dead", event.source)))
        },
    }
}

pub(super) fn overdue(visit: &Visit, Stuck { count, example: event }: &Stuck) -> Card {
    let list = visit.events().with("source", &event.source).with("status", "pending,processing");
    Card {
        title: html! { (foreign(&event.source)) " " span.badge { "overdue" } },
        extent: html! {
            li { a href=(list) { (counted(*count, "event")) } " waiting" }
            (arrival(visit, "The oldest", event))
        },
        cause: html! {
            @if event.attempts == 0 && event.last_error.is_none() {
                p { "No consumer has taken it." }
                p.muted { "Check that the source's handler, forward URL or pulling worker is set up and running." }
            } @else {
                (last_error(event))
                p.muted { "It has had " (counted(event.attempts.into(), "attempt")) " and will get another." }
            }
        },
    }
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
