//! What one tenant does is nothing to another.

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::TcpListener,
};

use super::rig::*;
use crate::support::*;

on_both_stores!(
    a_secret_verifies_only_its_own_tenant_and_no_answer_tells_who_exists,
    nonces_and_identities_are_each_tenants_own,
    the_items_of_equal_batches_are_each_tenants_own,
    a_subject_holds_back_only_its_own_tenant,
    filters_and_changes_take_one_tenant,
    recovery_gives_each_request_to_its_own_tenant,
    a_ciphertext_in_another_tenants_row_verifies_nothing,
    an_erasure_spares_what_others_sent_before_their_source_existed,
);

fn tenants(records: &[Value]) -> Vec<&str> {
    records.iter().map(|record| record["tenant"].as_str().unwrap()).collect()
}

async fn a_secret_verifies_only_its_own_tenant_and_no_answer_tells_who_exists(db: Database) {
    let server = serve(&db, "").await;
    let accepted = server.send(event("acme", "evt_1")).await;
    assert_eq!(db.receipt(&accepted, "source, tenant, outcome, key_id").await, ["ats", "acme", "OK", "secret-1"]);

    let mut answers = Vec::new();
    for name in ["globex", "nobody", "ACME"] {
        let webhook = event("acme", "evt_2").source(&format!("ats/{name}"));
        let get = Request::new("GET", &webhook.request().path);
        let mut shown = Vec::new();
        for request in [webhook.request(), webhook.clone().at(1).into(), webhook.request().without(NONCE_HEADER), get] {
            let mut reply = server.send(request).await;
            assert_eq!(db.receipt(&reply, "source, tenant").await, ["ats", name]);
            reply.headers.retain(|(name, _)| name != "date");
            reply.headers.sort();
            shown.push((reply.status, reply.body.replace(&reply.request_id(), ""), reply.headers));
        }
        assert_eq!(shown.iter().map(|(status, ..)| *status).collect::<Vec<_>>(), [401, 401, 401, 405]);
        answers.push(shown);
    }
    assert!(answers.iter().all(|shown| *shown == answers[0]), "{answers:#?}");

    for path in ["ats", "ats/", "ats/a.b", "ats/acme/more", &format!("ats/{}", "a".repeat(65))] {
        let reply = server.send(event("acme", "evt_3").source(path)).await;
        assert_eq!((reply.status, db.receipt(&reply, "tenant").await[0].as_str()), (404, "NULL"), "{path}");
    }
    assert_eq!(db.event_ids().await, ["evt_1"]);
    let metrics = server.admin_get("/metrics").send().await.unwrap().text().await.unwrap();
    assert!(metrics.contains("ats") && !metrics.contains("acme") && !metrics.contains("nobody"));
}

async fn nonces_and_identities_are_each_tenants_own(db: Database) {
    let server = serve(&db, "").await;
    for name in ["acme", "globex"] {
        assert_eq!(server.send(event(name, "evt_1").nonce("n-1")).await.status, 202);
        assert_eq!(server.send(event(name, "evt_1")).await.status, 200);
        assert_eq!(db.outcome(&server.send(event(name, "evt_2").nonce("n-1")).await).await, "NONCE_REUSED");
    }
    assert_eq!(db.column("SELECT tenant FROM webhook_events ORDER BY tenant").await, ["acme", "globex"]);
}

async fn the_items_of_equal_batches_are_each_tenants_own(db: Database) {
    let toml = "[sources.ats]\nscheme = 'hubspot'\ntenants = true\nsplit = true\n\
        public-url = 'https://hooks.example.com/webhooks/ats/{tenant}'";
    let server = installation(&db, "").settings(toml).serve().await;
    server.write("batch.json", r#"[{"eventId":1,"objectId":7},{"eventId":2,"objectId":8}]"#);
    for name in ["acme", "globex"] {
        set(&server, name).await;
        for answer in ["accepted", "duplicate"] {
            let sent = server.run(&["send", "ats", "batch.json", "--tenant", name]).await.success().text();
            assert!(sent.contains(answer), "{sent}");
        }
        assert_eq!(db.count(&format!("webhook_events WHERE tenant = '{name}'")).await, 2);
    }
}

async fn a_subject_holds_back_only_its_own_tenant(db: Database) {
    let server = serve(&db, "ordered = true").await;
    for (name, id) in [("acme", "evt_1"), ("acme", "evt_2"), ("globex", "evt_3")] {
        let body = json!({ "event_id": id, "type": "contact.created", "subject": "cand_1" });
        assert_eq!(server.send(from(name, Webhook::new(body.to_string()))).await.status, 202);
    }
    let mut claimed = Vec::new();
    for _ in 0..3 {
        let answer = post(&server, "/v1/sources/ats/claim", json!({ "limit": 10 })).await;
        claimed.extend(answer["events"].as_array().unwrap().iter().cloned());
    }
    assert_eq!(tenants(&claimed), ["acme", "globex"]);
    assert_eq!(claimed[0]["event_id"], "evt_1");
}

async fn filters_and_changes_take_one_tenant(db: Database) {
    let server = serve(&db, "").await;
    let mut ids = Vec::new();
    for name in ["acme", "globex"] {
        ids.push(server.send(event(name, "evt_1")).await.request_id());
        server.send(event(name, "evt_1").secret("wrong")).await;
    }
    for more in [&[][..], &["--source", "ats"], &["--event-id", "evt_1"], &["--status", "pending"]] {
        let listed = server.json(&[&["events", "list", "--tenant", "acme"], more].concat()).await;
        assert_eq!(tenants(&listed), ["acme"], "{more:?}");
    }
    for more in [&[][..], &["--source", "ats"], &["--event-id", "evt_1"], &["--outcome", "ok,signature_mismatch"]] {
        let listed = server.json(&[&["receipts", "list", "--tenant", "globex"], more].concat()).await;
        assert_eq!(tenants(&listed), ["globex"; 2], "{more:?}");
    }
    assert_eq!(
        tenants(&server.json(&["receipts", "stats", "--by", "tenant", "--outcome", "ok"]).await),
        ["acme", "globex"]
    );
    let shown = server.json(&["events", "show", &ids[0]]).await;
    assert_eq!(tenants(shown[0]["receipts"].as_array().unwrap()), ["acme"; 2]);

    let with = async |status: &str| {
        db.column(&format!(
            "SELECT tenant FROM webhook_deliveries AS d JOIN webhook_events USING (id) WHERE d.status = '{status}'"
        ))
        .await
    };
    post(&server, "/v1/events/discard", json!({ "tenant": "acme" })).await;
    assert_eq!(with("discarded").await, ["acme"]);
    post(&server, "/v1/events/discard", json!({ "tenant": "globex" })).await;
    post(&server, "/v1/events/replay", json!({ "tenant": "globex", "status": "discarded" })).await;
    assert_eq!(with("pending").await, ["globex"]);

    // The other's kept request claims the same event id, and is no copy of this event.
    assert_eq!(post(&server, "/v1/events/erase", json!({ "id": ids[0] })).await["kept_rejections"], 1);
    server.send(event("acme", "evt_2").secret("wrong")).await;
    server.send(event("acme", "evt_3").source("misspelt/acme")).await;
    assert_eq!(
        post(&server, "/v1/events/erase", json!({ "source": "ats", "tenant": "acme" })).await["kept_rejections"],
        2
    );
    assert_eq!(db.column("SELECT tenant FROM webhook_kept_rejections").await, ["globex"]);
    assert_eq!(db.column("SELECT tenant FROM webhook_events WHERE erased_at IS NULL").await, ["globex"]);
}

async fn recovery_gives_each_request_to_its_own_tenant(db: Database) {
    let server = serve(&db, "").await;
    let early = server.send(event("initech", "evt_early")).await.request_id();
    server.send(event("hooli", "evt_other")).await;
    server.send(event("initech", "evt_misspelt").source("ats/inittech")).await;
    let bare = server.send(event("initech", "evt_bare").source("ats")).await.request_id();
    let explained = async |id: &str| server.json(&["receipts", "explain", id]).await.remove(0);
    assert_eq!(explained(&early).await["cause"], "unknown_tenant");
    assert_eq!(explained(&bare).await["cause"], "unknown_tenant");

    set(&server, "initech").await;
    set(&server, "hooli").await;
    let now = explained(&early).await;
    assert!(now["advice"].as_str().unwrap().contains("recover --source ats --tenant initech"), "{now}");
    for (fields, event_id, owner) in [
        (json!({ "source": "ats", "tenant": "initech" }), "evt_early", "initech"),
        (json!({ "source": "ats", "tenant": "initech", "sent_to": "ats" }), "evt_bare", "initech"),
        (json!({ "source": "ats" }), "evt_other", "hooli"),
        (json!({ "source": "ats", "tenant": "initech", "sent_to": "ats/inittech" }), "evt_misspelt", "initech"),
    ] {
        assert_eq!(post(&server, "/v1/receipts/recover", fields).await["recovered"], 1, "{event_id}");
        assert_eq!(
            db.column(&format!("SELECT tenant FROM webhook_events WHERE event_id = '{event_id}'")).await,
            [owner]
        );
    }
    assert_eq!(server.send(event("initech", "evt_early")).await.status, 200);
}

async fn a_ciphertext_in_another_tenants_row_verifies_nothing(db: Database) {
    let mut server = serve(&db, "").await;
    let stored = db.bytes("SELECT secrets FROM webhook_tenants WHERE tenant = 'acme'").await.remove(0).unwrap();
    assert!(!String::from_utf8_lossy(&stored).contains("secret"));
    db.execute(&format!("UPDATE webhook_tenants SET secrets = X'{}'", hex::encode(stored))).await;
    server.restart().await;
    assert_eq!(server.send(event("acme", "evt_1").source("ats/globex")).await.status, 401);
    assert_eq!(server.send(event("acme", "evt_1")).await.status, 202);
    assert!(server.logged("cannot be decrypted").await.contains("globex"));
    let listed = server.json(&["tenants", "list", "ats"]).await;
    assert!(listed[0]["problem"].is_null() && listed[1]["problem"].as_str().unwrap().contains("damaged"));
}

#[tokio::test]
async fn a_forward_names_the_tenant_whatever_the_sender_claims() {
    let destination = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", destination.local_addr().unwrap());
    let more = format!("forward = {{ url = '{url}', secret = {{ env = 'FORWARD' }} }}");
    let db = Database::sqlite();
    let server = installation(&db, &more).env("FORWARD", format!("whsec_{KEY}")).serve().await;
    set(&server, "acme").await;
    server.send(event("acme", "evt_1").request().header("hookproof-tenant", "globex")).await;
    let (stream, _) = tokio::time::timeout(PATIENCE, destination.accept()).await.unwrap().unwrap();
    let mut lines = BufReader::new(stream).lines();
    let mut named = Vec::new();
    while let Some(line) = lines.next_line().await.unwrap().filter(|line| !line.is_empty()) {
        named.extend(line.strip_prefix("hookproof-tenant: ").map(str::to_owned));
    }
    assert_eq!(named, ["acme"]);
}

async fn an_erasure_spares_what_others_sent_before_their_source_existed(db: Database) {
    let mut earlier = Server::on(&db).await;
    for path in ["ats/globex", "crm/acme"] {
        assert_eq!(earlier.send(Webhook::event("evt_1").source(path)).await.status, 404);
    }
    earlier.stop().await;
    let server = serve(&db, &SOURCE.replace("ats", "crm")).await;
    assert_eq!(server.send(event("acme", "evt_1")).await.status, 202);
    let erased = post(&server, "/v1/events/erase", json!({ "source": "ats", "tenant": "acme" })).await;
    assert_eq!([&erased["erased"], &erased["kept_rejections"]], [1, 0]);
    assert_eq!(db.count("webhook_kept_rejections").await, 2);
}
