//! What says whose event it is reaches every kind of consumer.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use hookproof::Delivery;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    destination::{Destination, FORWARD_SECRET, Seen},
    host::Host,
};
use crate::support::*;

on_both_stores!(
    a_handler_gets_the_shop_and_the_query,
    pull_gets_the_shop_and_the_query,
    a_forward_sends_the_shop_and_the_query
);

const SHOP: &str = "lantern-works.myshopify.com";
const QUERY: &str = "candidate=7315&note=a%20b";
const SECRETS: &str = "secrets = [{ env = 'RECRUITMENT_WEBHOOK_SECRET', id = 'first key' }]";

/// The sources `shop`, `calls` and `standard`, each with these further keys.
fn settings(keys: &str) -> String {
    format!(
        "[sources.shop]\nscheme = 'shopify'\nsubject = 'body:customer'\n{SECRETS}\n{keys}\n\
         [sources.calls]\nscheme = 'twilio'\npublic-url = 'https://hooks.test/calls'\n{SECRETS}\n{keys}\n\
         [sources.standard]\nscheme = 'standard-webhooks'\nsecrets = [{{ env = 'FORWARD_SECRET' }}]\n{keys}"
    )
}

fn order() -> Request {
    let body = r#"{"customer":"Zoë 7"}"#;
    Request::new("POST", "/webhooks/shop")
        .header("X-Shopify-Hmac-Sha256", BASE64_STANDARD.encode(hmac_sha256(SECRET.as_bytes(), &[body.as_bytes()])))
        .header("X-Shopify-Shop-Domain", SHOP)
        .header("X-Shopify-Webhook-Id", "delivery 1")
        .header("Cookie", "session=1")
        .body(body)
}

fn call() -> Request {
    let signed = format!("https://hooks.test/calls?{QUERY}CallSidCA1");
    let signature = Hmac::<sha1::Sha1>::new_from_slice(SECRET.as_bytes()).unwrap().chain_update(signed).finalize();
    Request::new("POST", &format!("/webhooks/calls?{QUERY}"))
        .header("X-Twilio-Signature", BASE64_STANDARD.encode(signature.into_bytes()))
        .header("Content-Type", "application/x-www-form-urlencoded")
        .body("CallSid=CA1")
}

async fn send(host: &Host, request: Request) {
    let reply = request.send(host.address).await;
    assert!(matches!(reply.status, 200 | 202), "{}", reply.body);
}

/// Each request as the destination saw it.
async fn forwarded<const N: usize>(db: &Database, keys: &str, requests: [Request; N]) -> [Seen; N] {
    let port = Port::reserve();
    let (_destination, log) = Destination::recording(&port, |_| 200).await;
    let forward = format!("forward = {{ url = 'http://{}', secret.env = 'FORWARD_SECRET' }}", port.address());
    let host = Host::start(db, &settings(&format!("{forward}\n{keys}")), |builder| builder).await;
    for (earlier, request) in requests.into_iter().enumerate() {
        send(&host, request).await;
        host.wait_for(earlier + 1, "status = 'completed'").await;
    }
    log.lock().clone().try_into().ok().unwrap()
}

async fn a_handler_gets_the_shop_and_the_query(db: Database) {
    let handled = Arc::new(Mutex::new(Vec::<Delivery>::new()));
    let shared = handled.clone();
    let keep = move |_, event| {
        shared.lock().push(event);
        std::future::ready(Ok(()))
    };
    let host =
        Host::start(&db, &settings(""), |builder| builder.on_any("shop", keep.clone()).on_any("calls", keep)).await;
    send(&host, order()).await;
    host.wait_for(1, "status = 'completed'").await;
    send(&host, call()).await;
    host.wait_for(2, "status = 'completed'").await;

    let [order, call] = handled.lock().clone().try_into().unwrap();
    assert_eq!(order.headers().first("x-shopify-shop-domain"), Some(SHOP.as_bytes()));
    assert_eq!([order.key_id(), order.delivery_id()], [Some("first key"), Some("delivery 1")]);
    assert_eq!(order.subject.as_deref(), Some("Zoë 7"));
    assert_eq!([order.query(), call.query()], ["", QUERY]);
}

async fn pull_gets_the_shop_and_the_query(db: Database) {
    let host = Host::start(&db, &settings(""), |builder| builder).await;
    let pulled = async |source: &str, request| -> Value {
        send(&host, request).await;
        host.puller.post(&format!("/v1/sources/{source}/claim"), "{}").await.json()["events"][0].take()
    };
    let order = pulled("shop", order()).await;
    assert_eq!(order["headers"], json!({ "x-shopify-shop-domain": SHOP, "x-shopify-webhook-id": "delivery 1" }));
    let context = ["query", "key_id", "delivery_id", "subject"].map(|name| &order[name]);
    assert_eq!(context, ["", "first key", "delivery 1", "Zoë 7"]);
    assert_eq!(pulled("calls", call()).await["query"], QUERY);
}

async fn a_forward_sends_the_shop_and_the_query(db: Database) {
    let [order, call] = forwarded(&db, "", [order(), call()]).await;
    let names = ["x-shopify-shop-domain", "hookproof-key-id", "hookproof-delivery-id", "hookproof-subject"];
    assert_eq!(names.map(|name| order.header(name)), [SHOP, "first%20key", "delivery%201", "Zo%C3%AB%207"]);
    for absent in ["x-shopify-hmac-sha256", "cookie", "hookproof-query"] {
        assert!(!order.headers.contains_key(absent), "{absent}");
    }
    assert_eq!(call.header("hookproof-query"), QUERY);
    assert!(!call.headers.contains_key("x-twilio-signature"));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_senders_header_never_passes_for_hookproofs_own() {
    let official = standardwebhooks::Webhook::new(FORWARD_SECRET).unwrap();
    let now = unix_now();
    let request = Request::new("POST", "/webhooks/standard")
        .header("webhook-id", "msg_1")
        .header("webhook-timestamp", now.to_string())
        .header("webhook-signature", official.sign("msg_1", now, b"{}").unwrap())
        .header("hookproof-subject", "someone else")
        .header("svix-id", "msg_2")
        .body("{}");
    let db = Database::sqlite();
    let [seen] = forwarded(&db, "keep-headers = ['hookproof-*', 'svix-*']", [request]).await;
    official.verify(&seen.body, &seen.headers).unwrap();
    assert_eq!(seen.headers.get_all("webhook-id").iter().filter(|id| *id == "msg_1").count(), 0);
    assert_eq!(["hookproof-event-id", "hookproof-subject", "svix-id"].map(|name| seen.header(name)), ["msg_1", "", ""]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_forward_stays_in_the_senders_trace_or_else_in_one_named_after_the_event() {
    let trace = "7e".repeat(16);
    let senders = format!("00-{trace}-{}-00", "4d".repeat(8));
    let numbered = |number: &str| order().replacing("X-Shopify-Webhook-Id", number);
    let requests = [
        numbered("1").header("traceparent", &senders),
        numbered("2").header("X-Request-Id", "7E7E7E7E-7E7E-7E7E-7E7E-7E7E7E7E7E7E"),
        numbered("3").header("traceparent", "nonsense"),
    ];
    let [traced, with_id, untraced] = forwarded(&Database::sqlite(), "", requests).await;
    assert_eq!(traced.header("traceparent"), senders);
    for (seen, trace) in [(&with_id, trace), (&untraced, untraced.header("webhook-id").replace('-', ""))] {
        let fields: Vec<_> = seen.header("traceparent").split('-').collect();
        assert_eq!((fields[0], fields[1], fields[2].len(), fields[3]), ("00", &*trace, 16, "01"));
    }
}
