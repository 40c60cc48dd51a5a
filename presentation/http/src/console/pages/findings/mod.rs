//! What needs attention: what is failing, since when, why, and how to get the events back.

mod backlog;
mod card;
mod rejections;

use futures_util::future::join;
use hookproof_application::operations::{Finding, Findings, OperationError, Urgency};
use hookproof_domain::history::Overview;
use maud::{Markup, html};

use self::card::Card;
use crate::console::{
    view::{figures::counted, parts::command},
    visit::Visit,
};

/// The findings, most urgent first, if there are any.
pub(super) async fn render(visit: &Visit, overview: &Overview) -> Result<Option<Markup>, OperationError> {
    let (is_ready, findings) = join(visit.readiness.is_ready(), visit.operations.findings(overview)).await;
    let Findings { items, other_rejections } = findings?;
    if is_ready && items.is_empty() {
        return Ok(None);
    }
    let card = |finding: &Finding| match finding {
        Finding::Rejections(run) => rejections::run(visit, run, overview.since),
        Finding::Dead(events) => backlog::dead(visit, events),
        Finding::Overdue(events) => backlog::overdue(visit, events),
    };
    Ok(Some(html! {
        ul.findings {
            @if !is_ready { (outage().show(Urgency::High)) }
            @for finding in &items { (card(finding).show(finding.urgency())) }
        }
        @if other_rejections > 0 {
            a href=(visit.receipts().with("outcome", "rejected").with_time("since", overview.since)) {
                "See also " (counted(other_rejections, "other rejected request"))
            }
        }
    }))
}

/// A 503 leaves no receipt, so a database that can be read but not written would look like a quiet night.
fn outage() -> Card {
    Card {
        title: html! { "This instance is not ready" },
        extent: html! { li { "Requests that are answered with 503 leave no receipt, and are not counted here" } },
        cause: html! {
            p { "The database does not take writes, or the instance is stopping. Senders are told to try again." }
            p.muted { "The log's " code { "request not stored" } " lines name the cause. To test the database:" }
            (command("check"))
        },
    }
}
