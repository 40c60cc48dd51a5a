//! What a receipt records of who sent the request.

use super::expect;
use crate::support::{Database, Installation, Server, Webhook, on_both_stores, random_hex};

on_both_stores!(
    forwarding_headers_from_a_stranger_are_ignored,
    behind_trusted_proxies_the_client_is_the_rightmost_untrusted_address,
    odd_addresses_ids_and_trace_headers_never_cost_a_receipt,
);

const TRUSTING: &str = r#"server.trusted-proxies = ["127.0.0.1", "10.0.0.0/8"]"#;

async fn forwarding_headers_from_a_stranger_are_ignored(db: Database) {
    let server = Server::on(&db).await;
    let request = Webhook::event("evt_1").request();
    let request = request.header("X-Forwarded-For", "203.0.113.7").header("Forwarded", "for=203.0.113.7");

    let reply = expect(&server, &db, request, 202, "OK").await;

    assert_eq!(db.receipt(&reply, "client_ip").await, ["127.0.0.1"]);
}

async fn behind_trusted_proxies_the_client_is_the_rightmost_untrusted_address(db: Database) {
    let server = Installation::new(&db).settings(TRUSTING).serve().await;
    let cases: [(&[&str], &str); 6] = [
        (&[], "127.0.0.1"),
        (&["203.0.113.7"], "203.0.113.7"),
        (&["198.51.100.1, 203.0.113.7, 10.1.2.3"], "203.0.113.7"),
        (&["198.51.100.1", "203.0.113.7,10.1.2.3"], "203.0.113.7"),
        (&["not an address, 203.0.113.7"], "203.0.113.7"),
        (&["2001:db8:1111:2222:3333:4444:5555:6666"], "2001:db8:1111:2222:3333:4444:5555:6666"),
    ];

    for (headers, client) in cases {
        let request = Webhook::event(&random_hex(8)).request();
        let request = headers.iter().fold(request, |request, value| request.header("X-Forwarded-For", value));
        let reply = expect(&server, &db, request, 202, "OK").await;
        assert_eq!(db.receipt(&reply, "client_ip").await, [client], "{headers:?}");
    }
}

async fn odd_addresses_ids_and_trace_headers_never_cost_a_receipt(db: Database) {
    let server = Installation::new(&db).settings(TRUSTING).serve().await;
    let values: [Vec<u8>; 5] =
        [Vec::new(), ",,, ,".into(), "'); DROP TABLE x; --".into(), vec![0xff; 3000], "🎉".repeat(3000).into()];
    let names = ["X-Forwarded-For", "traceparent", "X-Request-Id", "X-Trace-Id", "User-Agent", "Content-Type"];

    for value in values {
        let text = String::from_utf8_lossy(&value);
        let body = serde_json::json!({"event_id": text, "type": text}).to_string();
        for (webhook, status, outcome) in
            [(Webhook::new(&*body).secret("wrong"), 401, "SIGNATURE_MISMATCH"), (Webhook::new(body), 202, "OK")]
        {
            let request = names.iter().fold(webhook.request(), |request, name| request.replacing(name, &value));
            expect(&server, &db, request, status, outcome).await;
        }
    }
}
