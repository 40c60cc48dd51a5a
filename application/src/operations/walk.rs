//! Going through the events of a selection, a batch at a time.

use hookproof_domain::{
    history::{EventState, Paging, Selection},
    id::Id,
    store::{Failure, StoreError},
};
use tokio::task::JoinError;

use super::{OperationError, Operations};
use crate::parameters::BadFilter;

/// A walk by key, newest first: it meets no event twice, whatever is done to the events on the way.
pub(super) struct Walk<'a> {
    operations: &'a Operations,
    selection: &'a Selection,
    ids: std::slice::RChunks<'a, Id>,
    /// The next page of a selection without ids.
    paging: Option<Paging>,
}

pub(super) const BATCH: usize = 512;

impl<'a> Walk<'a> {
    pub(super) fn new(operations: &'a Operations, selection: &'a Selection) -> Self {
        let paging = selection.ids.is_empty().then_some(Paging { limit: BATCH, cursor: None });
        Self { operations, selection, ids: selection.ids.rchunks(BATCH), paging }
    }

    pub(super) async fn next(&mut self) -> Result<Option<Vec<EventState>>, OperationError> {
        if let Some(ids) = self.ids.next() {
            return Ok(Some(self.operations.parts.events.find(ids, &self.selection.filter).await?));
        }
        let Some(paging) = self.paging else { return Ok(None) };
        let page = self.operations.event_states(&self.selection.filter, paging).await?;
        self.paging = page.next.map(|cursor| Paging { cursor: Some(cursor), ..paging });
        Ok(Some(page.items))
    }
}

/// The refusal to change every event because of a forgotten argument.
pub(super) fn unrestricted() -> OperationError {
    BadFilter::new("id", "give at least one id or filter; with neither, every event would be changed").into()
}

pub(super) fn interrupted(error: JoinError) -> OperationError {
    StoreError::new(Failure::Unavailable, format!("the work was interrupted: {error}")).into()
}
