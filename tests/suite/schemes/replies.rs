//! The answer to an event, for providers that take ours for an instruction.

use super::{
    senders::{PUBLIC_URL, Sender},
    served::every_preset,
};
use crate::support::{Database, Installation, Request, unix_now};

#[tokio::test]
async fn twilio_gets_empty_twiml_and_slack_an_empty_200_for_new_events_and_duplicates() {
    let db = Database::mysql().await;
    let server = every_preset(&db).await;
    let signature = Sender::of("twilio").hmac_sha1(format!("{PUBLIC_URL}BodySTOPMessageSidSM1"));
    let text = Request::new("POST", "/webhooks/twilio").header("X-Twilio-Signature", signature);
    let text = text.header("I-Twilio-Idempotency-Token", "t1").body("MessageSid=SM1&Body=STOP");
    let view = Sender::of("slack").sign("payload=%7B%22type%22%3A%22view_submission%22%7D", unix_now());
    let twiml = r#"<?xml version="1.0" encoding="UTF-8"?><Response/>"#;

    for (request, content_type, body) in [(&text, Some("text/xml"), twiml), (&view, None, "")] {
        for (status, outcome) in [("accepted", "OK"), ("duplicate", "DUPLICATE")] {
            let reply = server.send(request).await;
            assert_eq!((reply.status, reply.header("content-type"), reply.body.as_str()), (200, content_type, body));
            assert_eq!(reply.header("hookproof-status"), Some(status));
            let id = reply.header("hookproof-request-id").unwrap();
            let sql = format!("SELECT outcome FROM webhook_receipt_logs WHERE request_id = '{id}'");
            assert_eq!(db.column(&sql).await, [outcome]);
        }
        assert_eq!(server.send(request.clone().body("forged=1")).await.json()["error"], "verification_failed");
    }
}

#[tokio::test]
async fn a_source_overrides_the_reply() {
    let settings = r#"
        [sources]
        slack = { scheme = "slack", secrets = [{ env = "SHARED" }], reply = "json" }
        discord = { scheme = "discord", secrets = [{ env = "PUBLIC" }], success-status = 202, reply = { body = "" } }
    "#;
    let db = Database::sqlite();
    let installation = Installation::new(&db).settings(settings).env("SHARED", Sender::of("slack").secret);
    let server = installation.env("PUBLIC", Sender::of("discord").secret).serve().await;

    let slack = server.send(Sender::of("slack").event(unix_now())).await;
    assert_eq!((slack.status, slack.json()["status"].as_str()), (200, Some("accepted")));
    let discord = server.send(Sender::of("discord").sign(r#"{"type":2,"id":"i1"}"#, unix_now())).await;
    assert_eq!((discord.status, discord.body.as_str()), (202, ""));
}
