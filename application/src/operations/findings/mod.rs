//! What needs attention: what is failing, since when, and why.

mod backlog;
mod rejections;

use futures_util::future::{try_join_all, try_join3};
use hookproof_domain::history::Overview;

pub use self::{backlog::Stuck, rejections::RejectionRun};
use super::{OperationError, Operations};

/// What an overview gives cause to look into.
#[derive(Debug)]
pub struct Findings {
    /// The most urgent first.
    pub items: Vec<Finding>,
    /// How many rejected requests were not looked into.
    pub other_rejections: u64,
}

/// One thing that needs attention.
#[derive(Debug)]
pub enum Finding {
    /// Requests are rejected.
    Rejections(RejectionRun),
    /// Events were given up on. The example is the newest.
    Dead(Stuck),
    /// Events have waited for long. The example is the oldest.
    Overdue(Stuck),
}

/// How soon a finding needs attention.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// Events are being lost, or have been given up on.
    High,
    /// Events are late.
    Medium,
    /// It is over, or it is strangers' noise.
    Low,
}

/// Each finding costs a few queries, so only this many kinds of rejection are looked into.
const MAX_REJECTIONS: usize = 6;
/// The same for consumers with dead events, and for those with overdue ones. The overview itself has them all.
const MAX_BACKLOGS: usize = 12;

impl Finding {
    /// How soon it needs attention.
    pub fn urgency(&self) -> Urgency {
        match self {
            Self::Rejections(run) if !run.is_ongoing => Urgency::Low,
            Self::Rejections(_) | Self::Dead(_) => Urgency::High,
            Self::Overdue(_) => Urgency::Medium,
        }
    }
}

impl Operations {
    /// Looks into the overview's rejections and backlogs.
    pub async fn findings(&self, overview: &Overview) -> Result<Findings, OperationError> {
        let kinds = rejections::kinds(overview);
        let runs = try_join_all(kinds.iter().take(MAX_REJECTIONS).map(|kind| kind.latest_run(self, overview)));
        let look_into = |suspects: backlog::Suspects| suspects.look_into(self);
        let dead = try_join_all(backlog::dead(overview).take(MAX_BACKLOGS).map(look_into));
        let overdue = try_join_all(backlog::overdue(overview, self.now()).take(MAX_BACKLOGS).map(look_into));
        let (runs, dead, overdue) = try_join3(runs, dead, overdue).await?;

        let mut items: Vec<_> = runs.into_iter().flatten().map(Finding::Rejections).collect();
        items.extend(dead.into_iter().flatten().map(Finding::Dead));
        items.extend(overdue.into_iter().flatten().map(Finding::Overdue));
        items.sort_by_key(Finding::urgency);
        Ok(Findings { items, other_rejections: kinds.iter().skip(MAX_REJECTIONS).map(|kind| kind.count).sum() })
    }
}
