//! Findings about rejected requests.

use hookproof_application::operations::RejectionRun;
use hookproof_domain::clock::Timestamp;
use maud::html;

use super::card::Card;
use crate::console::{
    view::{
        figures::{ago, counted, minute},
        parts::{badge, explanation},
        text::foreign,
    },
    visit::Visit,
};

/// `since` is the start of the overview.
pub(super) fn run(visit: &Visit, run: &RejectionRun, since: Timestamp) -> Card {
    let RejectionRun { source, last, .. } = run;
    let list = visit.receipts().with("source", source).with("outcome", last.outcome);
    let extent = html! {
        li {
            a href=(list.with_time("since", since)) { (counted(run.count, "request")) }
            " in this period, "
            a href=(visit.receipts().join(last.request_id)) { "the last " (ago(last.received_at, visit.now)) }
        }
        li {
            "The latest run began " @if run.began_before { "before " } @else { "at " }
            strong { (minute(run.began, visit.now)) }
        }
        @match run.accepted {
            Some(at) if run.is_blocked => li.alarm { "Nothing accepted since " (minute(at, visit.now)) },
            None if run.is_blocked => li.alarm { "No accepted request is on record" },
            Some(_) if !run.is_noise => li { "Others have been accepted since" },
            _ => {}
        }
    };
    Card { title: html! { (foreign(source)) " " (badge(last.outcome)) }, extent, cause: explanation(&run.cause) }
}
