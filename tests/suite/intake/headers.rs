//! The spellings of the signature and nonce headers that pass, and those that do not.

use super::expect;
use crate::support::{Database, NONCE_HEADER, SIGNATURE_HEADER, Server, Webhook, on_both_stores};

on_both_stores!(
    the_good_signature_is_found_however_the_header_is_laid_out,
    a_header_of_another_shape_is_malformed,
    a_damaged_signature_is_rejected_with_a_receipt,
    a_missing_or_repeated_header_is_named_in_the_receipt,
    a_nonce_has_1_to_255_bytes,
);

/// A signature header from a pattern: `{t}` is the time, `{good}` the signature and `{bad}` another.
fn fill(pattern: &str, webhook: &Webhook) -> String {
    pattern
        .replace("{t}", &webhook.time.to_string())
        .replace("{good}", &webhook.signature())
        .replace("{GOOD}", &webhook.signature().to_uppercase())
        .replace("{bad}", &webhook.clone().secret("another secret").signature())
}

async fn the_good_signature_is_found_however_the_header_is_laid_out(db: Database) {
    let server = Server::on(&db).await;
    let patterns = [
        "t={t},v1={good},v1={bad},v1={bad}",
        "t={t},v1={bad},v1={good},v1={bad}",
        "t={t},v1={bad},v1={bad},v1={good}",
        "v1={good},t={t}",
        "t={t},v0=legacy,v1={good},region=eu",
        "t={t} , v1={bad} ,  v1={good}",
        "t={t},v1={GOOD}",
    ];

    for pattern in patterns {
        let webhook = Webhook::event(pattern);
        let request = webhook.request().replacing("x-recruitment-SIGNATURE", fill(pattern, &webhook));
        expect(&server, &db, request, 202, "OK").await;
    }

    let webhook = Webhook::event("in two lines");
    let request = webhook.request().replacing(SIGNATURE_HEADER, fill("t={t},v1={bad}", &webhook));
    expect(&server, &db, request.header(SIGNATURE_HEADER, fill("v1= {good}", &webhook)), 202, "OK").await;
}

async fn a_header_of_another_shape_is_malformed(db: Database) {
    let server = Server::on(&db).await;
    let webhook = Webhook::event("evt_1");
    let patterns = [
        "",
        "{good}",
        "sha256={good}",
        "v1={good}",
        "t={t}",
        "t=,v1={good}",
        "t=today,v1={good}",
        "t={t}.5,v1={good}",
        "t={t},t={t}0,v1={good}",
        "t={t};v1={good}",
    ];

    for pattern in patterns {
        let request = webhook.request().replacing(SIGNATURE_HEADER, fill(pattern, &webhook));
        expect(&server, &db, request, 401, "MALFORMED_HEADER").await;
    }
}

async fn a_damaged_signature_is_rejected_with_a_receipt(db: Database) {
    let server = Server::on(&db).await;
    let webhook = Webhook::event("evt_1");
    let good = webhook.signature();
    let signatures = ["", &good[..2], &good[..32], &good[..62], &good[..63], &format!("{good}0"), &format!("{good}00")];
    let mut headers = Vec::from(signatures.map(|signature| format!("t={},v1={signature}", webhook.time).into_bytes()));
    headers.push(format!("t={},v1={}", webhook.time, "é".repeat(32)).into());
    headers.push([format!("t={},v1=", webhook.time).as_bytes(), &[0xff; 64]].concat());
    let times = [i64::MIN.to_string(), i64::MAX.to_string(), "9".repeat(40), "-1".into()];
    headers.extend(times.map(|time| format!("t={time},v1={good}").into_bytes()));

    for header in &headers {
        let reply = server.send(webhook.request().replacing(SIGNATURE_HEADER, header)).await;
        assert_eq!(reply.status, 401, "{}", String::from_utf8_lossy(header));
        assert_ne!(db.receipt(&reply, "detail").await, ["NULL"]);
    }
    expect(&server, &db, webhook, 202, "OK").await;
}

async fn a_missing_or_repeated_header_is_named_in_the_receipt(db: Database) {
    let server = Server::on(&db).await;
    let webhook = Webhook::event("evt_1");

    for (name, value) in [(SIGNATURE_HEADER, fill("t={t}0,v1={good}", &webhook)), (NONCE_HEADER, webhook.nonce.clone())]
    {
        for request in [webhook.request().without(name), webhook.request().header(name, value)] {
            let reply = expect(&server, &db, request, 401, "MALFORMED_HEADER").await;
            let detail = db.receipt(&reply, "detail").await;
            assert!(detail[0].contains(name) || detail[0].contains("`t=` is sent more than once"), "{detail:?}");
        }
    }
}

async fn a_nonce_has_1_to_255_bytes(db: Database) {
    let server = Server::on(&db).await;
    let under = |nonce: &str| Webhook::event(nonce).nonce(nonce);

    for nonce in ["", &"n".repeat(256), &"é".repeat(128)] {
        expect(&server, &db, under(nonce), 401, "MALFORMED_HEADER").await;
    }
    for nonce in ["n", &"n".repeat(255), &format!("{}m", "n".repeat(254)), "'); --"] {
        expect(&server, &db, under(nonce), 202, "OK").await;
        expect(&server, &db, under(nonce), 401, "NONCE_REUSED").await;
    }
}
