//! Feeding a source's events to a consumer in this process.

use std::{collections::VecDeque, mem, sync::Arc, time::Duration};

use async_trait::async_trait;
use hookproof_domain::{
    queue::{Ending, Fault, Lease},
    source::Source,
    store::StoreError,
};
use tokio::{
    task::JoinSet,
    time::{Instant, sleep, sleep_until},
};
use tokio_util::sync::CancellationToken;

use super::{Claim, Claimed, Queue, queue::POLL, window::Window};

/// Takes events in this process.
#[async_trait]
pub trait Consumer: Send + Sync {
    /// Makes one attempt, within the worker's time limit. `None` means that it has ended the lease itself.
    async fn consume(&self, claimed: Claimed) -> Option<Ending>;

    /// Whether it wants events now.
    fn flow(&self) -> Flow {
        Flow::Free
    }
}

/// Whether a consumer wants events.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    /// As many as there are.
    Free,
    /// Only one, and not before this time.
    Probe(Instant),
}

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

/// The events that a worker holds, at each stage.
#[derive(Default)]
struct Held {
    claiming: JoinSet<Result<Vec<Claimed>, StoreError>>,
    waiting: VecDeque<Claimed>,
    running: JoinSet<Finished>,
    ended: Vec<(Lease, Ending)>,
    saving: JoinSet<()>,
    /// The bytes of the events that are waiting or running.
    bytes: usize,
    /// Whether one of them must run alone. Nothing more is claimed until it has.
    isolating: bool,
    window: Window,
}

struct Finished {
    lease: Lease,
    bytes: usize,
    ending: Option<Ending>,
}

/// A lease is the time limit and these two, so it needs no renewal, which a busy pool could hold up.
const START_WITHIN: Duration = Duration::from_secs(5);
const SAVE_WITHIN: Duration = Duration::from_secs(5);
/// No claim is made above either of these.
const HELD_BYTES: usize = 32 << 20;
const UNSAVED: usize = 1024;
const AFTER_A_FAILURE: Duration = Duration::from_secs(1);
/// How long attempts may go on once the instance stops.
const GRACE: Duration = Duration::from_secs(15);

impl<Tx: Clone + Send + Sync + 'static> Worker<Tx> {
    /// Works until `stop` is cancelled, and then until every event that it holds is finished or given back.
    pub async fn run(self: Arc<Self>, stop: CancellationToken) {
        let Some(mut arrivals) = self.queue.parts.arrivals.watch(self.source.name.as_str()) else { return };
        let (mut held, abandon) = (Held::default(), CancellationToken::new());
        let (mut idle_until, mut arrived) = (Instant::now(), false);
        let mut grace = std::pin::pin!(async {
            stop.cancelled().await;
            sleep(GRACE).await;
        });
        loop {
            let (now, flow, stopping) = (Instant::now(), self.consumer.flow(), stop.is_cancelled());
            let paused_until = match flow {
                Flow::Probe(at) if at > now => Some(at),
                _ => None,
            };
            self.start(&mut held, stopping || paused_until.is_some(), &abandon);
            self.save(&mut held);
            if stopping && held.is_empty() {
                return;
            }
            if !stopping && paused_until.is_none() && now >= idle_until {
                // A new event makes the best probe: those that wait longest may be what the consumer fails on.
                let newest_first = flow != Flow::Free && arrived;
                arrived &= !self.claim(&mut held, flow, newest_first);
            }
            let wake_at = [Some(idle_until), paused_until].into_iter().flatten().find(|at| *at > now);
            tokio::select! {
                Some(first) = held.running.join_next() => {
                    let finished = std::iter::once(first).chain(std::iter::from_fn(|| held.running.try_join_next()));
                    finished.flatten().collect::<Vec<_>>().into_iter().for_each(|finished| held.finish(finished));
                }
                Some(claimed) = held.claiming.join_next() => match claimed {
                    Ok(Ok(claimed)) if !claimed.is_empty() => held.take(claimed),
                    Ok(Ok(_)) if arrived => {}
                    Ok(Ok(_)) => idle_until = Instant::now() + POLL,
                    _ => idle_until = Instant::now() + AFTER_A_FAILURE,
                },
                Some(_) = held.saving.join_next() => {}
                Ok(()) = arrivals.changed(), if !arrived => (idle_until, arrived) = (now, true),
                () = sleep_until(wake_at.unwrap_or(now + POLL)) => {}
                () = stop.cancelled(), if !stopping => {}
                () = &mut grace, if !abandon.is_cancelled() => abandon.cancel(),
            }
        }
    }

    /// Starts the events that have a slot, and gives back those that have waited too long for one.
    fn start(&self, held: &mut Held, give_back_all: bool, abandon: &CancellationToken) {
        let now = self.queue.parts.clock.now();
        while let Some(late) = held.waiting.pop_front_if(|next| give_back_all || now > next.lease.since + START_WITHIN)
        {
            held.bytes -= late.delivery.body().len();
            held.ended.push((late.lease, Ending::Unstarted));
        }
        loop {
            let idle = held.running.is_empty() && held.ended.is_empty() && held.saving.is_empty();
            let has_slot = held.running.len() < self.concurrency;
            let Some(next) = held.waiting.pop_front_if(|next| if next.alone { idle } else { has_slot }) else { return };
            let (consumer, abandon) = (self.consumer.clone(), abandon.clone());
            held.running.spawn(async move {
                let (lease, bytes) = (next.lease, next.delivery.body().len());
                let cut_off = || Some(Ending::Deferred(Fault::new("shutdown", "the instance stopped first")));
                let ending = abandon.run_until_cancelled(consumer.consume(next)).await.unwrap_or_else(cut_off);
                Finished { lease, bytes, ending }
            });
        }
    }

    /// Writes the endings that have gathered, unless a write is under way. It tries for as long as a lease can last.
    fn save(&self, held: &mut Held) {
        if held.saving.is_empty() && !held.ended.is_empty() {
            let (queue, endings) = (self.queue.clone(), mem::take(&mut held.ended));
            let give_up_at = Instant::now() + self.lease();
            held.saving.spawn(async move {
                while queue.end(&endings).await.is_err() && Instant::now() < give_up_at {
                    sleep(AFTER_A_FAILURE).await;
                }
            });
        }
    }

    /// Begins a claim if there is room, and returns whether it did.
    fn claim(&self, held: &mut Held, flow: Flow, newest_first: bool) -> bool {
        held.isolating &= !held.is_empty();
        let limit = match flow {
            _ if held.isolating || !held.claiming.is_empty() => 0,
            _ if held.bytes >= HELD_BYTES || held.ended.len() >= UNSAVED => 0,
            Flow::Free => held.window.room(self.concurrency - held.running.len(), held.waiting.len(), Instant::now()),
            Flow::Probe(_) => held.is_empty().into(),
        };
        if limit > 0 {
            let (queue, source) = (self.queue.clone(), self.source.clone());
            let claim = Claim { limit, lease: self.lease(), newest_first };
            held.claiming.spawn(async move { queue.claim(&source, claim).await });
        }
        limit > 0
    }

    fn lease(&self) -> Duration {
        START_WITHIN + self.time_limit + SAVE_WITHIN
    }
}

impl Held {
    fn is_empty(&self) -> bool {
        let in_tasks = self.claiming.len() + self.running.len() + self.saving.len();
        in_tasks + self.waiting.len() + self.ended.len() == 0
    }

    fn take(&mut self, claimed: Vec<Claimed>) {
        self.bytes += claimed.iter().map(|each| each.delivery.body().len()).sum::<usize>();
        self.isolating = claimed.iter().any(|each| each.alone);
        self.waiting.extend(claimed);
    }

    fn finish(&mut self, Finished { lease, bytes, ending }: Finished) {
        self.bytes -= bytes;
        self.ended.extend(ending.map(|ending| (lease, ending)));
        self.window.note_finished(Instant::now());
    }
}
