//! Listing, exporting and showing receipts and events.

use std::{cmp::Reverse, collections::BTreeMap};

use futures_util::{Stream, stream};
use hookproof_domain::{
    clock::Timestamp,
    event::Event,
    history::{
        Backlog, EventBody, EventDetail, EventFilter, EventState, Grouping, Page, Paging, ReceiptFilter, StatsRow,
    },
    id::Id,
    receipt::Receipt,
};
use tokio_util::task::AbortOnDropHandle;

use super::{OperationError, Operations};

impl Operations {
    /// A page of receipts.
    pub async fn receipts(&self, filter: &ReceiptFilter, paging: Paging) -> Result<Page<Receipt>, OperationError> {
        Ok(paging.cut(self.parts.receipts.list(filter, paging.with_lookahead()).await?))
    }

    /// A page of events.
    pub async fn events(&self, filter: &EventFilter, paging: Paging) -> Result<Page<Event>, OperationError> {
        Ok(paging.cut(self.parts.events.list(filter, paging.with_lookahead()).await?))
    }

    /// The newest `limit` receipts, or all, a page at a time. If the last page has a `next`, the limit cut the list.
    pub fn export_receipts(
        &self,
        filter: ReceiptFilter,
        limit: Option<usize>,
    ) -> impl Stream<Item = Result<Page<Receipt>, OperationError>> + Send + use<> {
        let this = self.clone();
        pages(limit, move |paging| {
            let this = this.clone();
            let filter = filter.clone();
            async move { this.receipts(&filter, paging).await }
        })
    }

    /// The same for events.
    pub fn export_events(
        &self,
        filter: EventFilter,
        limit: Option<usize>,
    ) -> impl Stream<Item = Result<Page<Event>, OperationError>> + Send + use<> {
        let this = self.clone();
        pages(limit, move |paging| {
            let this = this.clone();
            let filter = filter.clone();
            async move { this.events(&filter, paging).await }
        })
    }

    /// Exact totals: the newest time first, then by source, the most frequent first.
    pub async fn stats(&self, filter: &ReceiptFilter, grouping: &Grouping) -> Result<Vec<StatsRow>, OperationError> {
        let mut rows = self.parts.receipts.stats(filter, grouping).await?;
        rows.sort_unstable_by(|a, b| {
            let [rank_a, rank_b] = [a, b].map(|row| (&row.source, Reverse(row.count), row.outcome, &row.by));
            b.times().cmp(a.times()).then(rank_a.cmp(&rank_b))
        });
        Ok(rows)
    }

    /// One receipt.
    pub async fn receipt(&self, id: Id) -> Result<Receipt, OperationError> {
        self.parts.receipts.find(&[id]).await?.pop().ok_or_else(|| {
            OperationError::NotFound(format!(
                "no receipt has the id {id}; it may have expired, have been answered with a 503, or have been \
                 counted with others in a flood"
            ))
        })
    }

    /// One event, with its receipts and attempts.
    pub async fn event(&self, id: Id) -> Result<EventDetail, OperationError> {
        let EventState { event, due_at, has_body, .. } = self.state(id).await?;
        let source = Some(event.source.clone());
        let event_id = Some(event.event_id.clone());
        let filter = ReceiptFilter { source, event_id, ..ReceiptFilter::default() };
        let Page { items: mut receipts, next } = self.receipts(&filter, LARGEST_PAGE).await?;
        if !receipts.iter().any(|receipt| receipt.request_id == id) {
            receipts.extend(self.parts.receipts.find(&[id]).await?);
        }
        receipts.sort_unstable_by_key(|receipt| receipt.request_id);
        let attempt_history = self.parts.events.attempts(id).await?;
        Ok(EventDetail { event, due_at, has_body, receipts, more_receipts: next.is_some(), attempt_history })
    }

    /// An event's exact bytes.
    pub async fn body(&self, id: Id) -> Result<EventBody, OperationError> {
        if let Some(body) = self.parts.events.body(id).await? {
            return Ok(body);
        }
        let fate = if self.state(id).await?.event.erased_at.is_some() { "was erased" } else { "has expired" };
        Err(OperationError::Gone(format!("the body of the event {id} {fate}")))
    }

    /// The unfinished events of every configured source, and of any other that has some.
    pub async fn backlog(&self) -> Result<BTreeMap<String, Backlog>, OperationError> {
        let mut backlogs = self.parts.events.backlog().await?;
        for source in self.sources().iter() {
            backlogs.entry(source.name.to_string()).or_default();
        }
        Ok(backlogs)
    }

    /// When the latest cleanup that succeeded began, on any instance.
    pub async fn last_cleanup(&self) -> Result<Option<Timestamp>, OperationError> {
        Ok(self.parts.receipts.last_cleanup().await?)
    }

    async fn state(&self, id: Id) -> Result<EventState, OperationError> {
        let state = self.parts.events.states(&[id]).await?.pop();
        state.ok_or_else(|| OperationError::NotFound(format!("no event has the id {id}")))
    }
}

const LARGEST_PAGE: Paging = Paging { limit: Paging::MAX_LIMIT, cursor: None };

/// Reads each page while the one before it is being written, and never more: a slow reader holds no connection.
fn pages<T: Send + 'static, Read: Future<Output = Result<Page<T>, OperationError>> + Send + 'static>(
    limit: Option<usize>,
    read: impl Fn(Paging) -> Read + Send,
) -> impl Stream<Item = Result<Page<T>, OperationError>> + Send {
    let start = move |cursor, left: usize| {
        (AbortOnDropHandle::new(tokio::spawn(read(Paging { limit: left.min(Paging::MAX_LIMIT), cursor }))), left)
    };
    stream::try_unfold((Some(start(None, limit.unwrap_or(usize::MAX))), start), async |(reading, start)| {
        let Some((reading, left)) = reading else { return Ok(None) };
        let page = reading.await.map_err(super::walk::interrupted)??;
        let left = left - page.items.len();
        let next = page.next.filter(|_| left > 0).map(|cursor| start(Some(cursor), left));
        Ok(Some((page, (next, start))))
    })
}
