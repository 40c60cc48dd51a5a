//! What a kept rejection must not hold, and the signature in `Authorization` that it must.

use sha2::{Digest, Sha256};

use super::mistakes::{ats, recover};
use crate::support::*;

on_both_stores!(
    credentials_are_kept_as_digests_that_no_event_gets,
    a_signature_in_authorization_is_kept_and_a_token_there_is_not,
    one_source_that_keeps_nothing_ends_keeping_for_unknown_ones,
);

/// Every value in these columns, as one text.
async fn stored(db: &Database, table: &str, columns: &[&str]) -> String {
    let mut text = String::new();
    for column in columns {
        let cells = db.bytes(&format!("SELECT {column} FROM {table}")).await;
        text += &String::from_utf8_lossy(&cells.into_iter().flatten().flatten().collect::<Vec<_>>());
    }
    text
}

async fn kept(db: &Database) -> String {
    stored(db, "webhook_kept_rejections", &["headers", "query", "digests", "sent_to", "body"]).await
}

async fn credentials_are_kept_as_digests_that_no_event_gets(db: Database) {
    let server = Installation::new(&db).settings(ats(r#"scheme = "stripe""#)).serve().await;
    for (event_id, source) in [("evt_1", "ats"), ("evt_2", "tas")] {
        let request = Webhook::event(event_id).source(&format!("{source}?shop=north&access_token=hush-1")).request();
        let request = request.header("Authorization", "Bearer hush-2").header("Teamtailor-Api-Token", "hush-3");
        server.send(request.header("Cookie", "session=hush-4").header("X-Region", "east")).await;
    }
    let digests = ["hush-1", "Bearer hush-2", "hush-3"].map(|value| hex::encode(Sha256::digest(value)));

    let kept = kept(&db).await;
    assert!(!kept.contains("hush") && !kept.contains("cookie"), "{kept}");
    for text in digests.iter().map(String::as_str).chain(["shop=north", "x-region:east"]) {
        assert_eq!(kept.matches(text).count(), 2, "{text} in {kept}");
    }

    server.write("hookproof.toml", ats(r#"scheme = "recruitment""#));
    assert_eq!(recover(&server, &[]).await, [1, 1]);
    assert_eq!(recover(&server, &["--sent-to", "tas"]).await, [1, 1]);
    let context = stored(&db, "webhook_event_bodies", &["headers", "query"]).await;
    assert!(digests.iter().all(|digest| !context.contains(digest)), "{context}");
}

async fn a_signature_in_authorization_is_kept_and_a_token_there_is_not(db: Database) {
    let settings = ats(r#"scheme = "own"
        [schemes.own]
        signed = "{body}"
        signature = { from = "header:Authorization", prefix = "HMAC ", encoding = "hex" }
        id = "body:id""#);
    let installation = Installation::new(&db).settings(settings);
    let mut server = installation.env("RECRUITMENT_WEBHOOK_SECRET", "a secret set by mistake").serve().await;
    let body = r#"{"id":"evt_1"}"#;
    let signature = format!("HMAC {}", hex::encode(hmac_sha256(SECRET.as_bytes(), &[body.as_bytes()])));
    for value in [signature.as_str(), "Bearer hush", "Basic hushhush", "hush"] {
        let request = Request::new("POST", "/webhooks/ats").header("Authorization", value).body(body);
        assert_eq!(server.send(request).await.status, 401);
    }
    assert!(!kept(&db).await.contains("hush"));

    server.set_env("RECRUITMENT_WEBHOOK_SECRET", SECRET);
    assert_eq!(recover(&server, &[]).await, [4, 1]);
    assert!(!stored(&db, "webhook_event_bodies", &["headers"]).await.contains("HMAC"));
}

async fn one_source_that_keeps_nothing_ends_keeping_for_unknown_ones(db: Database) {
    let private = ats("scheme = \"stripe\"\nkeep-rejections = false").replace("ats", "private");
    let server = Installation::new(&db).settings(ats(r#"scheme = "stripe""#) + &private).serve().await;

    for source in ["ats", "private", "privat"] {
        server.send(Webhook::event("evt_1").source(source)).await;
    }

    db.assert_outcomes(&[("MALFORMED_HEADER", 2), ("UNKNOWN_SOURCE", 1)]).await;
    assert_eq!(db.column("SELECT source FROM webhook_kept_rejections").await, ["ats"]);
}
