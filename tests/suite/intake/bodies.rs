//! Bodies are verified and stored as the bytes that were sent, up to the limit.

use super::expect;
use crate::support::{Connection, Database, Installation, Reply, Server, Webhook, on_both_stores};

on_both_stores!(
    any_bytes_are_stored_as_sent,
    a_byte_order_mark_is_stored_and_does_not_hide_the_id,
    a_compressed_body_is_verified_as_sent,
    a_chunked_body_is_accepted_up_to_the_limit_and_not_read_past_it,
    the_default_limit_is_10_mib,
);

async fn any_bytes_are_stored_as_sent(db: Database) {
    let server = Server::on(&db).await;
    let bodies: [Vec<u8>; 8] = [
        br#"{"event_id":"evt_escaped","note":"\u003cb\u003e \/ \u00e9"}"#.into(),
        b"{ \"z\" :\t1.0 ,\r\n  \"event_id\" : \"evt_spaced\" }\r\n".into(),
        r#"{"event_id":"evt_🎉","type":"🎉"}"#.into(),
        br#"{"event_id":"evt_\u0000\ud800","type":"\u0000"}"#.into(),
        (0..=255).collect(),
        Vec::new(),
        Webhook::sized("evt_large", 70_000).body,
        "[".repeat(100_000).into(),
    ];

    for body in bodies {
        // A server that believed the charset would change the bytes.
        let request = Webhook::new(body.clone()).request().replacing("Content-Type", "text/plain; charset=Shift_JIS");
        let reply = expect(&server, &db, request, 202, "OK").await;
        assert!(db.event_body(&reply).await == body, "{}", String::from_utf8_lossy(&body[..body.len().min(80)]));
    }
}

async fn a_byte_order_mark_is_stored_and_does_not_hide_the_id(db: Database) {
    let server = Server::on(&db).await;
    let plain = Webhook::event("evt_1");
    let marked = Webhook::new(["\u{feff}".as_bytes(), &plain.body].concat());

    expect(&server, &db, plain.request().body(&marked.body), 401, "SIGNATURE_MISMATCH").await;
    let reply = expect(&server, &db, &marked, 202, "OK").await;

    assert_eq!(db.event_body(&reply).await, marked.body);
    assert_eq!(db.event_ids().await, ["evt_1"]);
}

async fn a_compressed_body_is_verified_as_sent(db: Database) {
    let server = Server::on(&db).await;
    let inflated = r#"{"event_id":"evt_1"}"#;
    let gzip = hex::decode("1f8b0800000000000203ab564a2d4bcd2b89cf4c51b202324be20d956a013377fc7814000000").unwrap();
    let signed_over = |bytes: &[u8]| Webhook::new(bytes).request().header("Content-Encoding", "gzip").body(&gzip);

    expect(&server, &db, signed_over(inflated.as_bytes()), 401, "SIGNATURE_MISMATCH").await;
    let reply = expect(&server, &db, signed_over(&gzip), 202, "OK").await;

    assert_eq!(db.event_body(&reply).await, gzip);
}

async fn a_chunked_body_is_accepted_up_to_the_limit_and_not_read_past_it(db: Database) {
    let settings = r#"
        [sources.recruitment]
        scheme = "recruitment"
        secrets = [{ env = "RECRUITMENT_WEBHOOK_SECRET" }]
        max-body-bytes = 5000
    "#;
    let server = Installation::new(&db).settings(settings).serve().await;
    let send_chunks = async |webhook: &Webhook| {
        let mut connection = Connection::open(server.address()).await.unwrap();
        connection.write(&webhook.request().header("Transfer-Encoding", "chunked").head()).await.unwrap();
        for chunk in webhook.body.chunks(700) {
            connection.write_chunk(chunk).await.unwrap();
        }
        connection
    };

    let largest = Webhook::sized("evt_1", 5000);
    let mut connection = send_chunks(&largest).await;
    connection.write_chunk(b"").await.unwrap();
    assert_eq!(db.event_body(&connection.reply().await.unwrap()).await, largest.body);

    // This body never ends, so a server that read on would answer 408.
    let reply = send_chunks(&Webhook::sized("evt_2", 5001)).await.reply().await.unwrap();
    assert_too_large(&db, &reply).await;
}

async fn the_default_limit_is_10_mib(db: Database) {
    let server = Server::on(&db).await;
    let largest = Webhook::sized("evt_1", 10 << 20);
    let reply = expect(&server, &db, &largest, 202, "OK").await;
    assert!(db.event_body(&reply).await == largest.body);

    // The stated length is enough: no byte of the body is sent.
    let mut connection = Connection::open(server.address()).await.unwrap();
    connection.write(&Webhook::sized("evt_2", (10 << 20) + 1).request().head()).await.unwrap();

    assert_too_large(&db, &connection.reply().await.unwrap()).await;
}

async fn assert_too_large(db: &Database, reply: &Reply) {
    assert_eq!((reply.status, reply.json()["error"].as_str()), (413, Some("payload_too_large")));
    assert_eq!(db.outcome(reply).await, "BODY_TOO_LARGE");
    assert_eq!(db.event_ids().await, ["evt_1"]);
}
