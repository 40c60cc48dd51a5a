//! The ordering rule under random work. The seed fixes the choices; what happens in one round happens at once.

mod instances;
mod model;

use futures_util::future::join_all;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use self::{
    instances::{Act, Instances, Sending},
    model::{Model, State},
};
use crate::support::*;

on_both_stores!(a_subjects_events_go_out_one_at_a_time_and_in_order_whatever_happens);

const SEED: u64 = 20_260_311;
const ROUNDS: usize = 32;
const SUBJECTS: u32 = 12;

struct Run {
    instances: Instances,
    model: Model,
    random: StdRng,
}

async fn a_subjects_events_go_out_one_at_a_time_and_in_order_whatever_happens(db: Database) {
    let instances = Instances::on(&db).await;
    let mut run = Run { instances, model: Model::default(), random: StdRng::seed_from_u64(SEED) };
    for round in 1..=ROUNDS {
        run.round().await;
        if round % 8 == 0 {
            run.let_leases_run_out().await;
            run.claim_all_that_is_owed().await;
        }
    }
    run.finish().await;

    assert_eq!(db.count("webhook_turns").await, 0);
    let left_over = "status NOT IN ('completed', 'discarded') OR turn IS NOT NULL OR behind IS NOT NULL";
    assert_eq!(db.count(&format!("webhook_deliveries WHERE {left_over}")).await, 0);
    for result in ["completed", "failed", "expired", "dead"] {
        assert!(db.count(&format!("webhook_event_attempts WHERE result = '{result}'")).await > 0, "none {result}");
    }
}

impl Run {
    async fn round(&mut self) {
        let Self { instances, model, random } = self;
        let mut sending = || Sending {
            host: random.random_range(0..2),
            subject: random.random_range(0..SUBJECTS),
            is_wanted: random.random_bool(0.9),
        };
        let sends = join_all([(); 2].map(|()| instances.send(vec![sending(), sending()])));
        let claims = join_all([0, 1, 0, 1].map(|host| instances.claim(host, random.random_range(1..4))));
        let mut acts = Vec::new();
        for event in &mut model.events {
            if let Some(act) = choose(&event.state, random.random_range(0..100)) {
                acts.push(instances.act(random.random_range(0..2), event, act));
            }
        }
        let (sent, claimed, _) = tokio::join!(sends, claims, join_all(acts));
        // The claims may have seen all else that the round did.
        model.events.extend(sent.into_iter().flatten());
        claimed.into_iter().flatten().for_each(|event| model.hand_out(event));
    }

    async fn let_leases_run_out(&mut self) {
        self.instances.hosts.iter().for_each(|host| host.advance(3600));
        let late = self.model.expire();
        assert_eq!(self.instances.hosts[1].puller.end("ack", &late, json!({})).await.len(), late.len());
    }

    async fn claim_all_that_is_owed(&mut self) {
        eventually("an event of each subject that nothing holds back", async || {
            let claimed = self.instances.claim(0, 100).await;
            claimed.into_iter().for_each(|event| self.model.hand_out(event));
            self.model.owed().is_empty().then_some(())
        })
        .await;
    }

    async fn finish(&mut self) {
        while self.model.events.iter().any(|event| event.state != State::Finished) {
            let acts = self.model.events.iter_mut().filter_map(|event| match event.state {
                State::Held(_) => Some(self.instances.act(0, event, Act::Ack)),
                State::Dead => Some(self.instances.act(1, event, Act::Replay)),
                _ => None,
            });
            join_all(acts).await;
            self.claim_all_that_is_owed().await;
        }
    }
}

fn choose(state: &State, percentile: u32) -> Option<Act> {
    match (state, percentile) {
        (State::Held(_), 0..55) => Some(Act::Ack),
        (State::Held(_), 55..70) => Some(Act::Nack),
        (State::Held(_), 70..80) => Some(Act::GiveUp),
        (State::Held(_), 80..85) | (State::Waiting, 0..4) | (State::Retrying | State::Dead, 0..15) => {
            Some(Act::Discard)
        }
        (State::Dead, 15..50) | (State::Finished, 0..2) => Some(Act::Replay),
        _ => None,
    }
}
