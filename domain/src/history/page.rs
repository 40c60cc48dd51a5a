//! Pages, newest first. A page starts at a key, so a deep one costs what the first does and arrivals shift nothing.

use serde::Serialize;
use utoipa::ToSchema;

use crate::{id::Id, receipt::Receipt};

/// Which page is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Paging {
    /// The most records on it.
    pub limit: usize,
    /// The `next` of the page before it.
    pub cursor: Option<Id>,
}

/// Some records, newest first.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Page<T> {
    /// The records.
    pub items: Vec<T>,
    /// The cursor of the next page, if there are more records.
    pub next: Option<Id>,
}

/// A record that is listed in the order of its id.
pub trait Keyed {
    /// The id.
    fn key(&self) -> Id;
}

impl Paging {
    /// The size of a page when none is asked for.
    pub const DEFAULT_LIMIT: usize = 50;
    /// The largest page.
    pub const MAX_LIMIT: usize = 1000;

    /// The same page with one more record, whose presence tells that there is a next page.
    pub fn with_lookahead(self) -> Self {
        Self { limit: self.limit.saturating_add(1), ..self }
    }

    /// The page, from the records read for [`Self::with_lookahead`].
    pub fn cut<T: Keyed>(self, mut items: Vec<T>) -> Page<T> {
        let more = items.len() > self.limit;
        items.truncate(self.limit);
        Page { next: items.last().filter(|_| more).map(Keyed::key), items }
    }
}

impl Default for Paging {
    fn default() -> Self {
        Self { limit: Self::DEFAULT_LIMIT, cursor: None }
    }
}

impl Keyed for Receipt {
    fn key(&self) -> Id {
        self.request_id
    }
}
