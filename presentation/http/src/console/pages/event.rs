//! One event, and replaying it.

use actix_web::{HttpResponse, http::StatusCode, web};
use hookproof_domain::{
    event::{Event, EventStatus},
    history::{EventDetail, Selection},
};
use maud::{Markup, html};

use super::{body, timeline};
use crate::console::{
    link::see_other,
    problem::Problem,
    view::{
        figures::{ago, counted, moment},
        layout::{Page, Section},
        parts::{badge, code, facts, filtering},
        text::{foreign, foreign_start},
    },
    visit::{Change, Visit},
};

pub async fn page(visit: &Visit) -> Result<Page, Problem> {
    let detail = visit.operations.event(visit.id()?).await?;
    let event = &detail.event;
    let content = html! {
        div {
            .row { h1 { "Event " span.mono { (foreign_start(&event.event_id)) } } (badge(event.status)) }
            p.muted { "From " (foreign(&event.source)) ", " (ago(event.received_at, visit.now)) }
        }
        @if visit.parameter("replayed").is_some() {
            p.card.notice.good role="status" { "Replayed: the event was put back in the queue." }
        }
        .columns {
            .stack {
                (replay_card(visit, &detail))
                section.card { h2 { "Timeline" } (timeline::render(visit, &detail)) }
            }
            .stack {
                section.card { h2 { "Details" } (details(visit, event)) }
                (body::card(visit, &detail).await?)
            }
        }
    };
    Ok(Page::new("Event", Some(Section::Events), content))
}

pub async fn replay(visit: Visit, change: Option<web::Form<Change>>) -> HttpResponse {
    let replay = async {
        visit.confirm(change)?;
        let id = visit.id()?;
        let result = visit.operations.replay(&Selection::of([id]).into(), false).await?;
        if result.replayed == 0 {
            return Err(Problem::new(StatusCode::CONFLICT, "The event was not replayed", result.to_string()));
        }
        Ok(see_other(visit.events().join(id).with("replayed", 1)))
    };
    replay.await.unwrap_or_else(|problem| visit.refuse(problem))
}

fn replay_card(visit: &Visit, EventDetail { event, has_body, due_at, .. }: &EventDetail) -> Markup {
    let button =
        |label: &str| visit.form(&visit.events().join(event.id).join("replay"), html! { button.primary { (label) } });
    let content = match event.status {
        _ if !has_body => return Markup::default(),
        EventStatus::Dead => html! {
            h2 { "Given up on after " (counted(event.attempts.into(), "attempt")) }
            p { "Nothing is lost. Once the consumer is mended, replay it; its retries then start afresh." }
            (button("Replay"))
        },
        EventStatus::Pending if due_at.is_some_and(|at| at > visit.now) => html! {
            h2 { "Waiting for its next attempt" }
            p { "If the consumer is mended, there is no need to wait." }
            (button("Replay now"))
        },
        // A second step, since a slip here makes the consumer do its work twice.
        EventStatus::Completed => html! {
            details {
                summary { "Replay this completed event" }
                .stack { p { "The consumer has handled it, and will be handed it again." } (button("Replay")) }
            }
        },
        _ => return Markup::default(),
    };
    html! { section.card.notice.(event.status) { (content) } }
}

fn details(visit: &Visit, event: &Event) -> Markup {
    let unsigned = (!event.unsigned.is_empty()).then(|| {
        let parts: Vec<&str> = event.unsigned.iter().map(Into::into).collect();
        html! { "The " (parts.join(" and ")) ", which whoever captured the request could have changed" }
    });
    facts([
        ("Id", Some(code(event.id.to_string()))),
        ("Source", filtering(visit.events(), "source", Some(&event.source))),
        ("Event id", filtering(visit.receipts(), "event_id", Some(&event.event_id)).map(code)),
        ("Type", filtering(visit.events(), "type", event.event_type.as_deref())),
        ("Subject", filtering(visit.events(), "subject", event.subject.as_deref())),
        ("Trace id", filtering(visit.receipts(), "trace_id", event.trace_id.as_deref()).map(code)),
        ("Received", Some(moment(event.received_at))),
        ("Completed", event.processed_at.map(moment)),
        ("Attempts", Some(html! { (event.attempts) })),
        ("Last error", event.last_error.as_deref().map(foreign).map(code)),
        ("Not signed", unsigned),
    ])
}
