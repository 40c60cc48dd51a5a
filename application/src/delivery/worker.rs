//! Feeding a source's events to a consumer in this process.

use std::{mem, pin::pin, sync::Arc, time::Duration};

use hookproof_domain::{
    queue::{Ending, Fault},
    source::Source,
};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::{
    claim::{Claim, Claimed},
    consumer::{Consumer, Flow},
    held::{Finished, Held, Progress},
    queue::{POLL, Queue},
};

/// Claims, runs and ends a source's events. The three overlap, and attempts that end together share a transaction.
pub struct Worker<Tx> {
    /// The queue.
    pub queue: Arc<Queue<Tx>>,
    /// The source.
    pub source: Arc<Source>,
    /// Takes the events.
    pub consumer: Arc<dyn Consumer>,
    /// The most attempts at once.
    pub concurrency: usize,
    /// The longest that the consumer takes over one.
    pub time_limit: Duration,
}

/// A lease is the time limit and these two, so it needs no renewal, which a busy pool could hold up.
const START_WITHIN: Duration = Duration::from_secs(5);
const SAVE_WITHIN: Duration = Duration::from_secs(5);
const AFTER_A_FAILURE: Duration = Duration::from_secs(1);
/// How long attempts may go on once the instance stops.
const GRACE: Duration = Duration::from_secs(15);

impl<Tx: Clone + Send + Sync + 'static> Worker<Tx> {
    /// Works until `stop` is cancelled, and then until every event that it holds is finished or given back.
    pub async fn run(self: Arc<Self>, stop: CancellationToken) {
        let mut held = Held::default();
        let abandon = CancellationToken::new();
        stop.run_until_cancelled(self.work(&mut held, &abandon)).await;
        self.wind_down(&mut held, &abandon).await;
    }

    async fn work(&self, held: &mut Held, abandon: &CancellationToken) {
        let Some(mut arrivals) = self.queue.parts.arrivals.watch(self.source.name.as_str()) else { return };
        let mut next_claim = Instant::now();
        loop {
            self.start(held, abandon);
            self.save(held);

            let flow = self.consumer.flow();
            let claim_at = flow.paused_until().map_or(next_claim, |end| end.max(next_claim));
            let now = Instant::now();
            if claim_at <= now {
                self.claim(held, flow);
            }

            let wake_at = if claim_at > now { claim_at } else { now + POLL };
            // An event that arrives during a claim may be missed by it, so its signal is left for afterwards.
            let is_claiming = !held.claiming.is_empty();
            tokio::select! {
                progress = held.progress() => match progress {
                    Progress::Moved => {}
                    Progress::NothingDue => next_claim = Instant::now() + POLL,
                    Progress::ClaimFailed => next_claim = Instant::now() + AFTER_A_FAILURE,
                },
                Ok(()) = arrivals.changed(), if !is_claiming && next_claim > now => next_claim = now,
                () = sleep_until(wake_at) => {}
            }
        }
    }

    async fn wind_down(&self, held: &mut Held, abandon: &CancellationToken) {
        let mut grace = pin!(sleep(GRACE));
        loop {
            held.give_back(|_| true);
            self.save(held);
            if held.is_empty() {
                return;
            }
            tokio::select! {
                _ = held.progress() => {}
                () = &mut grace, if !abandon.is_cancelled() => abandon.cancel(),
            }
        }
    }

    /// Starts the events that have a slot. Gives back those that have waited too long for one, and all in a pause.
    fn start(&self, held: &mut Held, abandon: &CancellationToken) {
        let now = self.queue.parts.clock.now();
        held.give_back(|next| now > next.lease.since + START_WITHIN);
        while self.consumer.flow().paused_until().is_none() {
            let is_idle = held.is_idle();
            let has_slot = held.running.len() < self.concurrency;
            let Some(next) = held.waiting.pop_front_if(|next| if next.alone { is_idle } else { has_slot }) else {
                return;
            };
            self.consumer.note_started();
            held.running.spawn(attempt(self.consumer.clone(), next, abandon.clone()));
        }
        held.give_back(|_| true);
    }

    /// Writes the endings that have gathered, unless a write is under way. It tries for as long as a lease can last.
    fn save(&self, held: &mut Held) {
        if held.saving.is_empty() && !held.ended.is_empty() {
            let queue = self.queue.clone();
            let endings = mem::take(&mut held.ended);
            let give_up_at = Instant::now() + self.lease();
            held.saving.spawn(async move {
                while queue.end(&endings).await.is_err() && Instant::now() < give_up_at {
                    sleep(AFTER_A_FAILURE).await;
                }
            });
        }
    }

    /// Begins a claim if there is room.
    fn claim(&self, held: &mut Held, flow: Flow) {
        if !held.may_claim() {
            return;
        }
        let (untried, longest_due) = self.room(held, flow);
        if untried + longest_due == 0 {
            return;
        }
        let queue = self.queue.clone();
        let source = self.source.clone();
        let lease = self.lease();
        held.claiming.spawn(async move {
            let mut claimed = Vec::new();
            if untried > 0 {
                claimed = queue.claim(&source, Claim { limit: untried, lease, untried: true }).await?;
            }
            if claimed.is_empty() && longest_due > 0 {
                claimed = queue.claim(&source, Claim { limit: longest_due, lease, untried: false }).await?;
            }
            Ok(claimed)
        });
    }

    /// How many untried events to claim, and failing those, how many of the events that have been due longest.
    fn room(&self, held: &mut Held, flow: Flow) -> (usize, usize) {
        let free = self.concurrency - held.running.len();
        let free_of_half = self.concurrency.div_ceil(2).saturating_sub(held.running.len());
        match flow {
            Flow::Free => (0, held.window.room(free, held.waiting.len(), Instant::now())),
            _ if !held.waiting.is_empty() => (0, 0),
            Flow::Wary => (free, free_of_half),
            Flow::Probe(_) => (free.min(1), free_of_half.min(1)),
        }
    }

    fn lease(&self) -> Duration {
        START_WITHIN + self.time_limit + SAVE_WITHIN
    }
}

async fn attempt(consumer: Arc<dyn Consumer>, claimed: Claimed, abandon: CancellationToken) -> Finished {
    let lease = claimed.lease;
    let bytes = claimed.delivery.body().len();
    let cut_off = || Some(Ending::Deferred(Fault::new("shutdown", "the instance stopped first"), Duration::ZERO));
    let ending = abandon.run_until_cancelled(consumer.consume(claimed)).await.unwrap_or_else(cut_off);
    Finished { lease, bytes, ending }
}
