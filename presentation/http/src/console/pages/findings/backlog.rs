//! Findings about events that were accepted but not handled.

use hookproof_application::operations::Stuck;
use hookproof_domain::{
    consumer::ConsumerName,
    event::{Event, EventStatus},
};
use maud::{Markup, html};

use super::card::Card;
use crate::console::{
    link::Link,
    view::{
        figures::{counted, minute},
        parts::{badge, command},
        text::foreign,
    },
    visit::Visit,
};

pub(super) fn dead(visit: &Visit, stuck: &Stuck) -> Card {
    let Stuck { count, example: event, .. } = stuck;
    let list = events(visit, stuck).with("status", "dead");
    Card {
        title: html! { (whose(stuck)) " " (badge(EventStatus::Dead)) },
        extent: html! {
            li { a href=(list) { (counted(*count, "event")) } " given up on" }
            (arrival(visit, "The newest", event))
        },
        cause: html! {
            (last_error(event))
            @if let Some(advice) = if_gone(visit, stuck) {
                (advice)
            } @else {
                p.muted { "Mend the consumer, then replay one from its page, or all of them:" }
                (command(&format!("events replay {} --status dead", options(stuck))))
            }
        },
    }
}

pub(super) fn overdue(visit: &Visit, stuck: &Stuck) -> Card {
    let Stuck { count, example: event, .. } = stuck;
    let list = events(visit, stuck).with("status", "pending,processing");
    Card {
        title: html! { (whose(stuck)) " " span.badge { "overdue" } },
        extent: html! {
            li { a href=(list) { (counted(*count, "event")) } " waiting" }
            (arrival(visit, "The oldest", event))
        },
        cause: html! {
            @if let Some(advice) = if_gone(visit, stuck) {
                (advice)
            } @else if event.attempts == 0 && event.last_error.is_none() {
                p { "No consumer has taken it." }
                p.muted { "Check that its handler, forward URL or pulling worker is set up and running." }
            } @else {
                (last_error(event))
                p.muted { "It has had " (counted(event.attempts.into(), "attempt")) " and will get another." }
            }
        },
    }
}

fn events(visit: &Visit, stuck: &Stuck) -> Link {
    visit.events().with("source", &stuck.example.source).with_some("consumer", stuck.consumer.as_ref())
}

fn whose(stuck: &Stuck) -> Markup {
    html! { (foreign(&stuck.example.source)) @if let Some(consumer) = &stuck.consumer { " / " (consumer) } }
}

/// Both names were once in the settings, which allow nothing that a shell would read.
fn options(stuck: &Stuck) -> String {
    let consumer = stuck.consumer.as_ref().map(|name| format!(" --consumer {name}"));
    format!("--source {}{}", stuck.example.source, consumer.unwrap_or_default())
}

/// What to do if the consumer is not in the settings, since a replay would then be refused.
fn if_gone(visit: &Visit, stuck: &Stuck) -> Option<Markup> {
    let name = stuck.consumer.as_deref().unwrap_or(ConsumerName::DEFAULT);
    let source = visit.operations.sources().get(&stuck.example.source);
    source.is_none_or(|source| source.consumer(name).is_none()).then(|| {
        html! {
            p { "The consumer is not in the settings. Put it back, or end its deliveries:" }
            (command(&format!("events discard {}", options(stuck))))
            @if let Some(source) = source {
                p.muted { "To move them to another consumer instead:" }
                (command(&format!("events replay --source {} --from {name} --consumer OTHER", source.name)))
            }
        }
    })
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
