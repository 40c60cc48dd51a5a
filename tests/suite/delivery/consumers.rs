//! Several consumers of one source.

use hookproof::{HandlerError, Handlers, sea_orm::TransactionTrait};
use serde_json::json;

use super::{
    destination::Destination,
    host::{Host, about, connect, note, recruitment},
};
use crate::support::*;

on_both_stores!(
    each_gets_its_types_and_has_its_own_failures_and_retries,
    a_replayed_event_goes_before_those_that_wait,
    an_extended_lease_stays_good_and_one_that_ran_out_is_stale,
    the_inline_call_and_verify_stand_for_default_and_the_others_are_queued,
);

async fn deliveries(db: &Database) -> Vec<String> {
    let sql = format!("SELECT event_id, consumer, status, attempts FROM {DELIVERIES} ORDER BY event_id, consumer");
    db.rows(&sql).await.iter().map(|row| row.join(" ")).collect()
}

async fn each_gets_its_types_and_has_its_own_failures_and_retries(db: Database) {
    let port = Port::reserve();
    let (_destination, log) = Destination::recording(&port, |_| 500).await;
    let forward = format!("{{ url = 'http://{}', secret.env = 'FORWARD_SECRET', per-second = 50 }}", port.address());
    let settings = recruitment(&format!(
        "retry-delays = ['1h']\n\
         consumers.crm = {{ types = ['hire'], retry-delays = ['0s', '0s'], forward = {forward} }}\n\
         consumers.mail.types = ['candidate_*', 'hire']\n\
         consumers.stats.types = ['candidate_*', 'hire']"
    ));
    let mail = Handlers::new().on("candidate_*", note).on("hire", async |_, _| Err(HandlerError::retry("busy")));
    let host = Host::start(&db, &settings, |builder| builder.consumer("recruitment", "mail", mail)).await;
    for (event_id, event_type) in [("a", "candidate_new"), ("b", "hire"), ("c", "hired")] {
        host.accept(about("ann", event_id, event_type)).await;
        host.advance(1);
    }
    let pulled = host.puller.claim(json!({ "consumer": "stats" })).await;
    host.puller.end("nack", &pulled[..1], json!({ "give_up": true })).await;
    host.puller.end("ack", &pulled[1..], json!({})).await;
    host.wait_for(4, "status IN ('dead', 'completed')").await;
    host.wait_for(1, "status = 'pending' AND attempts = 1").await;

    let expected = ["a mail completed 1", "a stats dead 1", "b crm dead 3", "b mail pending 1", "b stats completed 1"];
    assert_eq!(deliveries(&db).await, expected);
    let seen = Vec::from_iter(log.lock().iter().map(|it| [it.header("hookproof-consumer"), it.event_id()].join(" ")));
    assert_eq!(seen, ["crm b"; 3]);
    let listed = Installation::new(&db).json(&["events", "list", "--status", "ignored"]).await;
    assert_eq!(Vec::from_iter(listed.iter().map(|event| &event["event_id"])), ["c"]);

    for (body, status, reason) in [
        (json!({}), 400, "name one of this source's consumers: crm, mail, stats"),
        (json!({ "consumer": "stat" }), 404, "it has crm, mail, stats"),
        (json!({ "consumer": "crm" }), 409, "go to its forward URL"),
        (json!({ "consumer": "mail" }), 409, "go to a handler"),
    ] {
        let reply = host.puller.post("/v1/sources/recruitment/claim", body).await;
        assert!(reply.status == status && reply.body.contains(reason), "{} {}", reply.status, reply.body);
    }
}

async fn a_replayed_event_goes_before_those_that_wait(db: Database) {
    let host = Host::pulled(&db, "ordered = true").await;
    for event_id in ["first", "second", "third"] {
        host.accept(about("ann", event_id, "hire")).await;
    }
    let claim = async || host.puller.claim(json!({})).await;
    let first = claim().await;
    host.puller.end("ack", &first, json!({})).await;
    let second = claim().await;
    assert_eq!(host.puller.post("/v1/events/replay", json!({ "id": first[0]["id"] })).await.json()["replayed"], 1);
    host.puller.end("ack", &second, json!({})).await;
    assert_eq!(Vec::from_iter(claim().await.iter().map(|event| event["event_id"].clone())), ["first"]);
}

#[tokio::test]
async fn a_forward_starts_no_more_than_its_rate_allows() {
    let port = Port::reserve();
    let (_destination, _) = Destination::recording(&port, |_| 200).await;
    let settings = Destination::settings(&format!("http://{}", port.address()), "", "per-second = 10");
    let host = Host::start(&Database::sqlite(), &settings, |builder| builder).await;
    let started = std::time::Instant::now();
    host.accept_many(16).await;
    host.wait_for(16, "status = 'completed' AND attempts = 1").await;
    // A busy machine can only make it slower.
    assert!(started.elapsed().as_millis() >= 1490, "{:?}", started.elapsed());
}

async fn an_extended_lease_stays_good_and_one_that_ran_out_is_stale(db: Database) {
    let host = Host::pulled(&db, "consumers.stats = {}").await;
    host.accept_many(2).await;
    let events = host.puller.claim(json!({ "consumer": "stats", "lease_seconds": 10 })).await;
    host.advance(9);
    assert_eq!(host.puller.end("extend", &events[..1], json!({ "lease_seconds": 100 })).await.len(), 0);
    host.advance(99);
    let stale = [events[1]["lease"].clone()];
    assert_eq!(host.puller.end("extend", &events, json!({})).await, stale);
    host.advance(29);

    let leases = [&events[0]["lease"]];
    for (verb, body, field) in [
        ("extend", json!({ "leases": leases, "lease_seconds": 0 }), "lease_seconds"),
        ("extend", json!({ "leases": ["mine"] }), "leases"),
        ("nack", json!({ "leases": leases, "give_up": true, "retry_after_seconds": 1 }), "retry_after_seconds"),
    ] {
        let reply = host.puller.post(&format!("/v1/leases/{verb}"), body).await;
        assert_eq!((reply.status, &reply.json()["field"]), (400, &json!(field)));
    }
    assert_eq!(host.puller.end("ack", &events, json!({})).await, stale);
    assert_eq!(host.attempts("evt_0").await, ["completed"]);
}

async fn the_inline_call_and_verify_stand_for_default_and_the_others_are_queued(db: Database) {
    let Host { hookproof, puller, .. } = &Host::pulled(&db, "consumers = { default = {}, crm.ordered = true }").await;
    let sign = async |event_id| hookproof.sign("recruitment", about("ann", event_id, "hire").body).await.unwrap();
    assert_eq!(hookproof.receive_request("recruitment", sign("a").await, None, note).await.value, Some(()));
    let transaction = connect(&db).await.begin().await.unwrap();
    assert!(hookproof.verify(&transaction, "recruitment", sign("b").await, None).await.unwrap().value.is_some());
    transaction.commit().await.unwrap();

    assert_eq!(puller.claim(json!({ "consumer": "crm" })).await.len(), 1);
    let expected = ["a crm processing 1", "a default completed 1", "b crm pending 0", "b default completed 1"];
    assert_eq!(deliveries(&db).await, expected);
}

#[tokio::test]
async fn the_inline_call_and_verify_refuse_an_ordered_default() {
    let db = Database::sqlite();
    let hookproof = Host::pulled(&db, "ordered = true").await.hookproof;
    let request = hookproof.sign("recruitment", about("ann", "a", "hire").body).await.unwrap();
    assert_eq!(hookproof.receive_request("recruitment", request.clone(), None, note).await.status, 503);
    let transaction = connect(&db).await.begin().await.unwrap();
    let error = hookproof.verify(&transaction, "recruitment", request, None).await.unwrap_err().to_string();
    assert!(error.starts_with("sources.recruitment.ordered: "), "{error}");
    assert_eq!(db.count("webhook_events").await, 0);
}
