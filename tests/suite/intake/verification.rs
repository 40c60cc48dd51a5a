//! The four steps, their order, and what a failure uses up.

use sha2::{Digest, Sha256};

use super::expect;
use crate::support::{Database, Installation, SIGNATURE_HEADER, Server, Webhook, on_both_stores, unix_now};

on_both_stores!(
    a_valid_request_is_stored_and_its_receipt_describes_it,
    any_change_to_the_body_or_time_breaks_the_signature,
    a_time_outside_the_tolerance_is_refused_in_both_directions,
    milliseconds_for_seconds_are_named_in_the_receipt,
    the_tolerance_follows_the_settings,
    a_nonce_is_good_once,
    a_failed_step_leaves_the_nonce_free,
    the_earliest_failed_step_is_the_outcome,
    secrets_work_as_typed,
);

async fn a_valid_request_is_stored_and_its_receipt_describes_it(db: Database) {
    let server = Server::on(&db).await;
    let webhook = Webhook::event("evt_1").at(unix_now() - 100);

    let reply = expect(&server, &db, &webhook, 202, "OK").await;

    let columns = "source, `count`, event_id, event_type, key_id, client_ip, detail";
    let expected = ["recruitment", "1", "evt_1", "contact.created", "RECRUITMENT_WEBHOOK_SECRET", "127.0.0.1", "NULL"];
    assert_eq!(db.receipt(&reply, columns).await, expected);
    let body = [webhook.body.len().to_string(), hex::encode(Sha256::digest(&webhook.body))];
    assert_eq!(db.receipt(&reply, "body_bytes, body_sha256").await, body);
    let skew = db.receipt(&reply, "skew_seconds").await[0].parse().unwrap();
    assert!((100..=unix_now() - webhook.time).contains(&skew), "{skew}");
    assert_eq!(db.event_ids().await, ["evt_1"]);
    assert_eq!(db.event_body(&reply).await, webhook.body);
}

async fn any_change_to_the_body_or_time_breaks_the_signature(db: Database) {
    let server = Server::on(&db).await;
    let webhook = Webhook::new(r#"{"event_id":"evt_1","grade":1}"#);
    let changed = [
        webhook.request().body(r#"{"event_id":"evt_1","grade":2}"#),
        webhook.request().body(r#"{"event_id":"evt_1", "grade":1}"#),
        webhook.request().body([&webhook.body[..], b"\n"].concat()),
        webhook.request().replacing(SIGNATURE_HEADER, format!("t={},v1={}", webhook.time + 1, webhook.signature())),
        webhook.clone().secret("another secret").request(),
    ];

    for request in changed {
        let reply = expect(&server, &db, request, 401, "SIGNATURE_MISMATCH").await;
        assert_eq!(db.receipt(&reply, "event_id, key_id").await, ["evt_1", "NULL"]);
    }
    assert_eq!(db.count("webhook_events").await, 0);
}

async fn a_time_outside_the_tolerance_is_refused_in_both_directions(db: Database) {
    let server = Server::on(&db).await;
    let signed = |offset: i64| Webhook::event(&format!("evt_{offset}")).at(unix_now() + offset);

    // The real clock runs on, which can only make a request older: these four are on a known side of the bound.
    for offset in [-360, -301, 360] {
        expect(&server, &db, signed(offset), 401, "TIMESTAMP_OUT_OF_RANGE").await;
    }
    expect(&server, &db, signed(300), 202, "OK").await;

    assert_eq!(db.event_ids().await, ["evt_300"]);
}

async fn milliseconds_for_seconds_are_named_in_the_receipt(db: Database) {
    let server = Server::on(&db).await;

    let reply = expect(&server, &db, Webhook::event("e").at(unix_now() * 1000), 401, "TIMESTAMP_OUT_OF_RANGE").await;

    let detail = db.receipt(&reply, "detail").await;
    assert!(detail[0].contains("milliseconds"), "{detail:?}");
}

async fn the_tolerance_follows_the_settings(db: Database) {
    let settings = "[recruitment.webhook]\ntimestamp-tolerance-seconds = 900";
    let mut server = Installation::new(&db).settings(settings).serve().await;
    expect(&server, &db, Webhook::event("evt_1").at(unix_now() - 600), 202, "OK").await;

    server.set_env("HOOKPROOF_RECRUITMENT__WEBHOOK__TIMESTAMP_TOLERANCE_SECONDS", "60");
    server.restart().await;

    expect(&server, &db, Webhook::event("evt_2").at(unix_now() - 61), 401, "TIMESTAMP_OUT_OF_RANGE").await;
}

async fn a_nonce_is_good_once(db: Database) {
    let mut server = Server::on(&db).await;
    let webhook = Webhook::event("evt_1").nonce("nonce-a");
    expect(&server, &db, &webhook, 202, "OK").await;

    expect(&server, &db, &webhook, 401, "NONCE_REUSED").await;
    server.restart().await;
    expect(&server, &db, &webhook, 401, "NONCE_REUSED").await;

    expect(&server, &db, Webhook::event("evt_2").nonce("nonce-A"), 202, "OK").await;
}

async fn a_failed_step_leaves_the_nonce_free(db: Database) {
    let server = Server::on(&db).await;
    let webhook = Webhook::event("evt_1");

    expect(&server, &db, webhook.request().without(SIGNATURE_HEADER), 401, "MALFORMED_HEADER").await;
    expect(&server, &db, webhook.clone().at(unix_now() - 360), 401, "TIMESTAMP_OUT_OF_RANGE").await;
    expect(&server, &db, webhook.clone().secret("another secret"), 401, "SIGNATURE_MISMATCH").await;

    assert_eq!(db.count("webhook_request_nonces").await, 0);
    expect(&server, &db, webhook, 202, "OK").await;
}

async fn the_earliest_failed_step_is_the_outcome(db: Database) {
    const STEPS: [&str; 4] = ["MALFORMED_HEADER", "TIMESTAMP_OUT_OF_RANGE", "SIGNATURE_MISMATCH", "NONCE_REUSED"];
    let server = Server::on(&db).await;
    expect(&server, &db, Webhook::event("evt_first").nonce("taken"), 202, "OK").await;

    // Each bit spoils one step, so this is every combination.
    for spoiled in 1..16_u8 {
        let spoils = |step: u8| spoiled & (1 << step) != 0;
        let mut webhook = Webhook::event("evt_spoiled");
        if spoils(1) {
            webhook.time -= 360;
        }
        if spoils(2) {
            webhook.secret = "another secret".into();
        }
        if spoils(3) {
            webhook.nonce = "taken".into();
        }
        let mut request = webhook.request();
        if spoils(0) {
            request = request.replacing(SIGNATURE_HEADER, format!("t={},v2={}", webhook.time, webhook.signature()));
        }
        expect(&server, &db, request, 401, STEPS[spoiled.trailing_zeros() as usize]).await;
    }
    assert_eq!(db.event_ids().await, ["evt_first"]);
}

async fn secrets_work_as_typed(db: Database) {
    let settings = r#"
        [sources.recruitment]
        scheme = "recruitment"
        secrets = [{ env = "ZEROS" }, { env = "EXPONENT" }, { env = "PREFIXED" }, { file = "lf" }, { file = "crlf" }]
    "#;
    let variables = [("ZEROS", "007"), ("EXPONENT", "12e3"), ("PREFIXED", "whsec_c2VjcmV0IGJ5dGVz")];
    let mut installation = Installation::new(&db).settings(settings);
    variables.iter().for_each(|(name, secret)| installation.set_env(name, *secret));
    installation.write("lf", "from a Unix editor\n");
    installation.write("crlf", "from a Windows editor\r\n");
    let server = installation.serve().await;

    for (key_id, secret) in
        variables.into_iter().chain([("lf", "from a Unix editor"), ("crlf", "from a Windows editor")])
    {
        let reply = expect(&server, &db, Webhook::event(key_id).secret(secret), 202, "OK").await;
        assert_eq!(db.receipt(&reply, "key_id").await, [key_id]);
    }
    for reinterpreted in ["7", "12000", "secret bytes", "from a Unix editor\n", ""] {
        expect(&server, &db, Webhook::event("evt_1").secret(reinterpreted), 401, "SIGNATURE_MISMATCH").await;
    }
}
