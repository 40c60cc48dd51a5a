//! Handing events on again.

use std::{collections::BTreeSet, fmt};

use hookproof_domain::{
    history::{Obstacle, Selection},
    id::Id,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    OperationError, Operations, counted, remarks,
    walk::{self, Walk},
};

/// What a replay did or, in a dry run, would do.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Replayed {
    /// Whether nothing was changed.
    pub dry_run: bool,
    /// The events that were selected.
    pub matched: u64,
    /// Those that are now due.
    pub replayed: u64,
    /// Those left alone because they were erased.
    pub skipped_erased: u64,
    /// Those left alone because cleanup has deleted their body.
    pub skipped_no_body: u64,
    /// Those left alone because a consumer holds them.
    pub skipped_processing: u64,
    /// The ids that selected no event.
    pub not_found: Vec<Id>,
}

impl Operations {
    /// Makes the events due now, with all their retries before them again.
    pub async fn replay(&self, selection: &Selection, dry_run: bool) -> Result<Replayed, OperationError> {
        if selection.is_unrestricted() {
            return Err(walk::unrestricted());
        }
        let mut report = Replayed { dry_run, ..Replayed::default() };
        let mut walk = Walk::new(self, selection);
        let mut missing = BTreeSet::from_iter(selection.ids.clone());
        while let Some(events) = walk.next().await? {
            let ids: Vec<_> = events.iter().map(|event| event.id).collect();
            let states = if dry_run {
                self.parts.events.states(&ids).await?
            } else {
                self.writes.replay(&ids, &selection.filter.statuses, self.now()).await?
            };
            for state in states {
                missing.remove(&state.event.id);
                report.matched += 1;
                *match state.obstacle() {
                    None => &mut report.replayed,
                    Some(Obstacle::Erased) => &mut report.skipped_erased,
                    Some(Obstacle::NoBody) => &mut report.skipped_no_body,
                    Some(Obstacle::Processing) => &mut report.skipped_processing,
                } += 1;
                self.parts.arrivals.announce(&state.event.source);
            }
        }
        if !dry_run && report.replayed > 0 {
            tracing::info!(events = report.replayed, "events replayed");
        }
        Ok(Replayed { not_found: missing.into_iter().collect(), ..report })
    }
}

impl fmt::Display for Replayed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.dry_run { "Would replay" } else { "Replayed" };
        let remarks = remarks(&[
            (self.skipped_erased, "Skipped as erased"),
            (self.skipped_no_body, "Skipped as the body has expired"),
            (self.skipped_processing, "Skipped as being processed"),
            (self.not_found.len() as u64, "Not found"),
        ]);
        write!(formatter, "{verb} {}.{remarks}", counted(self.replayed, "event"))
    }
}
