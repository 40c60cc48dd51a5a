//! Finding the items of a split batch.

use super::*;
use crate::observability::operator::{Operator, assert_reads};

on_both_stores!(items_are_found_by_their_own_id_and_by_their_request);

async fn items_are_found_by_their_own_id_and_by_their_request(db: Database) {
    let server = serve(&db, "split = true").await;
    let mut requests = Vec::new();
    for ids in [["i1", "i2"], ["i3", "i4"]] {
        let body = json!({ "event_id": ids.concat(), "items": ids.map(|id| json!({ "id": id, "type": "applied" })) });
        requests.push(server.send(Webhook::new(body.to_string()).source("ats")).await.request_id());
    }
    let items = server.json(&["events", "list", "--request-id", &requests[0]]).await;
    assert_eq!(Vec::from_iter(items.iter().map(|item| item["event_id"].as_str().unwrap())), ["i2", "i1"]);
    assert_eq!(server.json(&["events", "list", "--event-id", "i1"]).await, items[1..]);
    let shown = server.json(&["events", "show", items[0]["id"].as_str().unwrap()]).await.remove(0);
    assert_eq!(shown["request_id"], requests[0]);
    assert_eq!(shown["receipts"][0]["request_id"], requests[0]);

    let operator = Operator::sign_in(&server).await;
    let list = format!("/console/events?request_id={}", requests[1]);
    assert!(operator.page(&server, &format!("/console/receipts/{}", requests[1])).await.contains(&list));
    assert_reads(&operator.page(&server, &list).await, &["i3", "i4", "2 shown"]);
    assert_eq!(change(&server, &format!("discard --request-id {}", requests[1])).await["discarded"], 2);
    assert_eq!(drain(&server, "default", "ack").await, ["i1", "i2"]);
}
