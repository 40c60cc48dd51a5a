//! Which requests are one event.

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use super::{expect, race};
use crate::support::{
    Connection, Database, Installation, SIGNATURE_HEADER, Server, Webhook, eventually, on_both_stores,
};

on_both_stores!(
    a_capture_under_a_new_nonce_makes_no_event_and_leaves_that_nonce_free,
    a_new_event_under_a_taken_nonce_leaves_its_identity_free,
    twenty_copies_at_once_are_one_event,
    retries_lost_answers_and_disorder_store_each_event_once,
    ids_that_differ_at_all_are_different_events,
    ids_and_nonces_belong_to_their_source,
    an_id_is_a_string_or_a_number_and_anything_else_is_absent,
);

async fn a_capture_under_a_new_nonce_makes_no_event_and_leaves_that_nonce_free(db: Database) {
    let server = Server::on(&db).await;

    for captured in [Webhook::event("evt_1"), Webhook::new("a body with no id")] {
        expect(&server, &db, &captured, 202, "OK").await;
        let resent = captured.nonce("new");
        expect(&server, &db, &resent, 200, "DUPLICATE").await;
        let respelled = format!("v1={}, t={}", resent.signature().to_uppercase(), resent.time);
        expect(&server, &db, resent.request().replacing(SIGNATURE_HEADER, respelled), 200, "DUPLICATE").await;
    }

    assert_eq!(db.count("webhook_events").await, 2);
    expect(&server, &db, Webhook::event("evt_2").nonce("new"), 202, "OK").await;
}

async fn a_new_event_under_a_taken_nonce_leaves_its_identity_free(db: Database) {
    let server = Server::on(&db).await;
    expect(&server, &db, Webhook::event("evt_1").nonce("taken"), 202, "OK").await;

    expect(&server, &db, Webhook::event("evt_2").nonce("taken"), 401, "NONCE_REUSED").await;

    expect(&server, &db, Webhook::event("evt_2"), 202, "OK").await;
}

async fn twenty_copies_at_once_are_one_event(db: Database) {
    let server = Server::on(&db).await;

    let statuses = race(&[&server], (0..20).map(|_| Webhook::event("evt_1"))).await;

    assert_eq!(statuses, [vec![200; 19], vec![202]].concat());
    assert_eq!(db.event_ids().await, ["evt_1"]);
    assert_eq!(db.count("webhook_receipt_logs").await, 20);
    assert_eq!(db.count("webhook_request_nonces").await, 1);
}

async fn retries_lost_answers_and_disorder_store_each_event_once(db: Database) {
    let server = Server::on(&db).await;
    let ids: Vec<_> = (10..40).map(|number| format!("evt_{number}")).collect();

    // A sender that times out hangs up without its answer, and tries again.
    for id in &ids[..10] {
        let request = Webhook::event(id).request();
        let mut connection = Connection::open(server.address()).await.unwrap();
        connection.write(&[request.head(), request.body].concat()).await.unwrap();
    }
    let mut attempts: Vec<_> = ids.iter().cycle().take(90).map(|id| Webhook::event(id)).collect();
    attempts.shuffle(&mut StdRng::seed_from_u64(16));
    let statuses = race(&[&server], attempts).await;

    assert!(statuses.iter().all(|status| [200, 202].contains(status)), "{statuses:?}");
    eventually("every receipt", async || (db.count("webhook_receipt_logs").await == 100).then_some(())).await;
    db.assert_outcomes(&[("OK", 30), ("DUPLICATE", 70)]).await;
    assert_eq!(db.event_ids().await, ids);
}

async fn ids_that_differ_at_all_are_different_events(db: Database) {
    let server = Server::on(&db).await;
    let long = "x".repeat(100_000);
    let ids = ["evt_aB", "evt_Ab", "evt_aB ", "evt_äB", "🎉", "🎈", &format!("{long}1"), &format!("{long}2")];

    for (status, outcome) in [(202, "OK"), (200, "DUPLICATE")] {
        for id in ids {
            expect(&server, &db, Webhook::event(id), status, outcome).await;
        }
    }

    assert_eq!(db.number("SELECT COUNT(DISTINCT event_id) FROM webhook_events").await, 8);
}

async fn ids_and_nonces_belong_to_their_source(db: Database) {
    let settings = r#"
        [sources]
        east = { scheme = "recruitment", secrets = [{ env = "RECRUITMENT_WEBHOOK_SECRET" }] }
        west = { scheme = "recruitment", secrets = [{ env = "RECRUITMENT_WEBHOOK_SECRET" }] }
    "#;
    let server = Installation::new(&db).settings(settings).serve().await;

    for source in ["east", "west"] {
        expect(&server, &db, Webhook::event("evt_1").nonce("n").source(source), 202, "OK").await;
    }

    assert_eq!(db.column("SELECT source FROM webhook_events ORDER BY source").await, ["east", "west"]);
}

async fn an_id_is_a_string_or_a_number_and_anything_else_is_absent(db: Database) {
    let server = Server::on(&db).await;
    let with_id = |id: &str, grade: u8| Webhook::new(format!(r#"{{"event_id":{id},"grade":{grade}}}"#));

    for absent in [r#""""#, "null", "true", "[]", "{}"] {
        expect(&server, &db, with_id(absent, 1), 202, "OK").await;
        expect(&server, &db, with_id(absent, 2), 202, "OK").await;
    }
    // The last two are the same number to a parser that makes floats of them.
    for id in [r#""evt_1""#, "0", "90071992547409920000", "90071992547409920001"] {
        expect(&server, &db, with_id(id, 1), 202, "OK").await;
        expect(&server, &db, with_id(id, 2), 200, "DUPLICATE").await;
    }
    expect(&server, &db, with_id(r#""evt\u005f1""#, 3), 200, "DUPLICATE").await;
}
