//! What loading refuses, and what the commands show.

use super::LISTS;
use crate::{
    schemes::fixture::{adjusted, custom},
    support::*,
};

#[test]
fn a_batch_that_could_not_work_is_refused_with_the_reason() {
    let scheme = |signed: &str, batch: &str| {
        let signature = "signature = { from = 'header:X-Sig', encoding = 'hex' }";
        custom(&format!("{signed}\n{signature}\nequal-bodies = 'merge'\nbatch = {{ {batch} }}"))
    };
    for (batch, reason) in [
        ("items = 'body:events'", "must end in the `*`"),
        ("items = 'header:X-Events'", "not a path in the body"),
        ("items = 'body:events[].*'", "would never match"),
        ("items = 'body:*.*.*.*.*'", "at most 4 arrays"),
        ("items = 'body:*', id = 'header:X-Id'", "has no header X-Id"),
        ("items = 'body:*', id-is-unique = false", "needs a `batch.id`"),
        ("items = 'body:a.*', keep = { b = 'body:a.*.b' }", "must be a field of the body or of an item around"),
        ("items = 'body:a.*.b.*', keep = { c = 'body:other.*.c' }", "must be a field of the body or of an item around"),
        ("items = 'body:a.*', keep = { b = 'body:token' }", "never kept"),
        ("items = 'body:a.*', keep = { 'b c' = 'body:b' }", "a header's name"),
        ("items = 'body:*', subjects = 'body:a'", "did you mean `subject`?"),
    ] {
        let error = scheme("signed = '{body}'", batch).unwrap_err();
        assert!(error.contains(reason), "{batch}: {error}");
    }
    for signed in
        ["signed = '{header:X-Id}'\nid = 'header:X-Id'\nunsigned-body = true", "signed = '{header:X-Id}{body}'"]
    {
        let error = scheme(signed, "items = 'body:*'").unwrap_err();
        assert!(error.contains("`batch` needs a signature"), "{error}");
    }
}

#[test]
fn only_a_scheme_with_a_batch_can_be_split() {
    let error = adjusted("stripe", "split = true").unwrap_err();
    assert!(error.contains("sources.own") && error.contains("`stripe` declares none"), "{error}");
    assert!(!adjusted("stripe", "split = false").unwrap().splits());
    assert!(!adjusted("sendgrid", "").unwrap().splits());
}

#[tokio::test]
async fn schemes_verify_and_send_know_of_batches() {
    let db = Database::sqlite();
    let server = Installation::new(&db).settings(LISTS).serve().await;
    let shown = server.run(&["schemes", "line"]).await.success().text();
    assert!(shown.contains("body:events.*, each known by its body field webhookEventId, else its bytes"), "{shown}");

    let webhook = Webhook::new(r#"[{"id":"a"},{"id":"b\u001b"}]"#);
    server.write("body", &webhook.body);
    let signature = format!("-H{SIGNATURE_HEADER}: t={},v1={}", webhook.time, webhook.signature());
    let nonce = format!("-H{NONCE_HEADER}: n1");
    let verified = server.run(&["verify", "recruitment", "--body", "body", &signature, &nonce]).await.success().text();
    assert!(verified.contains("items: 2\nitem: a -\nitem: b\\u{1b} -\n"), "{verified}");

    server.run(&["send", "recruitment", "--event-id", "sample"]).await.success();
    assert_eq!(server.json(&["events", "list"]).await[0]["event_id"], "sample");
    assert_eq!(server.json(&["receipts", "list"]).await[0]["detail"], "new items: 1 of 1");
}
