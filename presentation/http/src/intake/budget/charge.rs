//! What one body holds of the budget, and how it gets more.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::OwnedSemaphorePermit,
    time::{Instant, timeout},
};

use super::{
    Budget,
    room::Share,
    tenants::{TenantKey, TenantPlace},
};

/// The room that one body holds until it is dropped.
pub(in crate::intake) struct Charge {
    budget: Arc<Budget>,
    tenant: Option<TenantKey>,
    /// The most bytes that the body can come to, those that it has, and those that it holds room for.
    most: usize,
    used: usize,
    granted: usize,
    common: Share,
    large: Share,
    reserved: Share,
    last: Share,
    /// Kept from its first wait to its last, so that an upload which is half read is not turned away for a newcomer.
    place: Option<(OwnedSemaphorePermit, Option<TenantPlace>)>,
    waited: Duration,
}

const LARGE_BYTES: usize = 1 << 20;
/// What a large body must send before its stated length is believed.
const EARNEST_BYTES: usize = 64 << 10;
/// All waits of one upload together, so that its 503 comes within 5 s.
const LONGEST_WAIT: Duration = Duration::from_secs(4);

impl Charge {
    /// An empty charge for a body that will have at most this many bytes.
    pub fn new(budget: &Arc<Budget>, tenant: Option<TenantKey>, most: usize) -> Self {
        Self {
            budget: budget.clone(),
            tenant,
            most,
            used: 0,
            granted: 0,
            common: Share::default(),
            large: Share::default(),
            reserved: Share::default(),
            last: Share::default(),
            place: None,
            waited: Duration::ZERO,
        }
    }

    /// Charges more bytes, waiting for room if need be. Returns whether there was any.
    pub async fn grow(&mut self, bytes: usize) -> bool {
        self.used += bytes;
        self.used <= self.granted || self.take_now().is_some() || Box::pin(self.wait()).await.is_some()
    }

    /// Whether it holds room for the whole body.
    pub fn is_whole(&self) -> bool {
        self.granted >= self.most
    }

    /// How long it has waited for room.
    pub fn waited(&self) -> Duration {
        self.waited
    }

    /// Says that the body has all arrived.
    pub fn complete(&mut self) {
        self.place = None;
    }

    /// Resolves once another upload waits for room that this one holds.
    pub async fn wanted(&self) {
        let Budget { common, large, reserved, .. } = &*self.budget;
        tokio::select! {
            () = common.wants_back(&self.common) => {}
            () = large.wants_back(&self.large) => {}
            () = reserved.wants_back(&self.reserved) => {}
        }
    }

    fn take_now(&mut self) -> Option<()> {
        let budget = &*self.budget;
        let bytes = self.used - self.granted;
        let large = if self.is_large() { budget.large.try_take(bytes) } else { Some(Share::default()) };
        if let Some((large, common)) = large.and_then(|large| Some((large, budget.common.try_take(bytes)?))) {
            self.add(bytes, large, common);
        } else if self.used == self.most
            && let Some(last) = budget.last.try_take(bytes)
        {
            self.last = last;
        } else if self.may_reserve() {
            self.reserve(budget.reserved.try_take(self.rest())?);
        } else {
            return None;
        }
        Some(())
    }

    async fn wait(&mut self) -> Option<()> {
        let budget = self.budget.clone();
        let is_large = self.is_large();
        if self.place.is_none() {
            let places = if is_large { &budget.large_places } else { &budget.small_places };
            let of_tenant = match &self.tenant {
                Some(tenant) => Some(budget.tenant_places.take(tenant)?),
                None => None,
            };
            self.place = Some((places.clone().try_acquire_owned().ok()?, of_tenant));
        }
        // It asks for as much again as it has, or a long body would go to the back of the line for every chunk.
        let bytes = self.used.min(self.rest());
        let step = async {
            let large = if is_large { budget.large.take(bytes).await } else { Share::default() };
            (large, budget.common.take(bytes).await)
        };
        let started = Instant::now();
        let patience = LONGEST_WAIT.saturating_sub(self.waited);
        let either = async {
            tokio::select! {
                biased;
                rest = budget.reserved.take(self.rest()), if self.may_reserve() => self.reserve(rest),
                (large, common) = step => self.add(bytes, large, common),
            }
        };
        timeout(patience, either).await.ok()?;
        self.waited += started.elapsed();
        Some(())
    }

    fn add(&mut self, bytes: usize, large: Share, common: Share) {
        self.granted += bytes;
        self.large.add(large);
        self.common.add(common);
    }

    fn reserve(&mut self, rest: Share) {
        self.granted = self.most;
        self.reserved = rest;
        self.place = None;
    }

    fn rest(&self) -> usize {
        self.most.max(self.used) - self.granted
    }

    fn is_large(&self) -> bool {
        self.most > LARGE_BYTES && self.used > EARNEST_BYTES
    }

    fn may_reserve(&self) -> bool {
        self.most <= LARGE_BYTES || self.is_large()
    }
}
