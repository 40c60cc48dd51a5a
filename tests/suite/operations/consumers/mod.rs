//! Operating a source that has several consumers, through the commands, the API and the console.

mod batches;
mod console;
mod discard;
mod gone;
mod replay;

use serde_json::{Value, json};

use crate::support::*;

const SOURCE: &str = r#"
[schemes.people]
signed = "{timestamp}.{body}"
signature = { from = "header:X-Recruitment-Signature", separator = ",", prefix = "v1=", encoding = "hex" }
timestamp = { from = "item:t=" }
id = "body:event_id"
type = "body:type"
subject = "body:person"
batch = { items = "body:items.*", id = "body:id", type = "body:type", subject = "body:person" }

[sources.ats]
scheme = "people"
secrets = [{ env = "RECRUITMENT_WEBHOOK_SECRET" }]
retry-delays = []
"#;

const BOTH: &str = r#"
consumers.crm = { types = ["applied"], ordered = true }
consumers.mailer = { types = ["applied", "hired"] }
"#;

/// A server whose source `ats` has no retries, and these further settings.
async fn serve(db: &Database, settings: &str) -> Server {
    Installation::new(db).settings(format!("{SOURCE}{settings}")).with_admin().serve().await
}

async fn restart_with(server: &mut Server, settings: &str) {
    server.write("hookproof.toml", format!("{SOURCE}{settings}"));
    server.restart().await;
}

/// Sends an event about one and the same person, and returns its id.
async fn send(server: &Server, event_id: &str, kind: &str) -> String {
    let body = json!({ "event_id": event_id, "type": kind, "person": "ada" });
    let reply = server.send(Webhook::new(body.to_string()).source("ats")).await;
    assert_eq!(reply.status, 202);
    reply.request_id()
}

async fn post(server: &Server, path: &str, body: Value) -> Value {
    server.admin_post(path).json(&body).send().await.unwrap().error_for_status().unwrap().json().await.unwrap()
}

async fn claim(server: &Server, consumer: &str) -> Vec<Value> {
    let claimed = post(server, "/v1/sources/ats/claim", json!({ "consumer": consumer })).await;
    claimed["events"].as_array().unwrap().clone()
}

/// Ends all that the consumer is handed with `ack` or `nack`, and returns the sender's ids in that order.
async fn drain(server: &Server, consumer: &str, verb: &str) -> Vec<String> {
    let mut handed = Vec::new();
    loop {
        let events = claim(server, consumer).await;
        if events.is_empty() {
            return handed;
        }
        for event in events {
            let mut fields = json!({ "leases": [event["lease"]] });
            if verb == "nack" {
                fields["error"] = format!("{consumer} is down").into();
            }
            post(server, &format!("/v1/leases/{verb}"), fields).await;
            handed.push(event["event_id"].as_str().unwrap().into());
        }
    }
}

/// The event's status, and then each delivery's: `dead crm=dead mailer=completed`.
async fn state(server: &Server, id: &str) -> String {
    let event = server.json(&["events", "show", id]).await.remove(0);
    let each = event["deliveries"].as_array().unwrap().iter().map(|it| format!(" {}={}", it["consumer"], it["status"]));
    format!("{}{}", event["status"], each.collect::<String>()).replace('"', "")
}

/// Runs `hookproof events …` as a dry run and for real, which must report the same.
async fn change(server: &Server, arguments: &str) -> Value {
    let run = async |more: &str| {
        let line = format!("events {arguments} --format json {more}");
        server.run(&Vec::from_iter(line.split_whitespace())).await.json_lines().remove(0)
    };
    let before = server.json(&["events", "list"]).await;
    let mut foreseen = run("--dry-run").await;
    assert_eq!(server.json(&["events", "list"]).await, before);
    foreseen["dry_run"] = false.into();
    assert_eq!(run("").await, foreseen);
    foreseen
}
