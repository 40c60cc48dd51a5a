//! What needs attention: what is failing, since when, why, and how to get the events back.

mod backlog;
mod rejections;

use futures_util::future::{try_join_all, try_join3};
use hookproof_application::operations::OperationError;
use hookproof_domain::history::Overview;
use maud::{Markup, html};

use crate::console::{
    view::{figures::counted, parts::command},
    visit::Visit,
};

struct Finding {
    urgency: Urgency,
    title: Markup,
    /// How many, and since when, as list items.
    extent: Markup,
    /// Why, and what to do.
    cause: Markup,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// Events are being lost, or have been given up on.
    High,
    /// Events are late.
    Medium,
    /// It is over, or it is strangers' noise.
    Low,
}

/// Each finding costs a few queries, so only this many kinds of rejection are looked into.
const MAX_REJECTIONS: usize = 6;

/// The findings, most urgent first, if there are any.
pub(super) async fn render(visit: &Visit, overview: &Overview) -> Result<Option<Markup>, OperationError> {
    let kinds = rejections::kinds(overview);
    let (outage, rejections, backlogs) = try_join3(
        async { Ok(outage(visit).await) },
        try_join_all(kinds.iter().take(MAX_REJECTIONS).map(|kind| kind.finding(visit, overview))),
        try_join_all(overview.sources.iter().map(|source| backlog::findings(visit, source))),
    )
    .await?;
    let mut findings: Vec<_> =
        [outage].into_iter().chain(rejections).flatten().chain(backlogs.into_iter().flatten()).collect();
    findings.sort_by_key(|finding| finding.urgency);
    let others: u64 = kinds.iter().skip(MAX_REJECTIONS).map(|kind| kind.count).sum();
    let markup = html! {
        ul.findings {
            @for Finding { urgency, title, extent, cause } in &findings {
                li.bad[*urgency == Urgency::High].warn[*urgency == Urgency::Medium] {
                    div { h3 { (title) } ul { (extent) } }
                    div { (cause) }
                }
            }
        }
        @if others > 0 {
            a href=(visit.receipts().with("outcome", "rejected").with_time("since", overview.since)) {
                "See also " (counted(others, "other rejected request"))
            }
        }
    };
    Ok((!findings.is_empty()).then_some(markup))
}

/// A 503 leaves no receipt, so a database that can be read but not written would look like a quiet night.
async fn outage(visit: &Visit) -> Option<Finding> {
    (!visit.readiness.is_ready().await).then(|| Finding {
        urgency: Urgency::High,
        title: html! { "This instance is not ready" },
        extent: html! { li { "Requests that are answered with 503 leave no receipt, and are not counted here" } },
        cause: html! {
            p { "The database does not take writes, or the instance is stopping. Senders are told to try again." }
            p.muted { "The log's " code { "request not stored" } " lines name the cause. To test the database:" }
            (command("check"))
        },
    })
}
