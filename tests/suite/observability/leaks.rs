//! No secret, signature, body or database password reaches the logs, the metrics, the receipts or a page.

use std::sync::Arc;

use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::Mutex;
use serde_json::json;

use super::{operator::*, scrape::Scrape};
use crate::support::*;

const PASSWORD: &str = "the-password-of-the-database";
const WRONG_PASSWORD: &str = "an-old-password-of-the-database";
const WRONG_SECRET: &str = "the-secret-that-the-sender-has";
const WRONG_TOKEN: &str = "a-mistyped-admin-token";
const FORWARD_KEY: &str = "the-key-that-signs-what-is-forwarded";
const CONTENT: &str = "the-private-part-of-a-body";

/// What must not be found, and the texts in which it is looked for.
#[derive(Default)]
struct Search {
    private: Vec<String>,
    texts: Vec<(&'static str, String)>,
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn nothing_private_leaks_on_mysql() {
    let mut mysql = PrivateMysql::start().await;
    let db = mysql.database().await;
    mysql.execute(&format!("CREATE USER hooks IDENTIFIED BY '{PASSWORD}'; GRANT ALL ON *.* TO hooks")).await;
    let url = |password| db.url().replace("root@", &format!("hooks:{password}@"));
    let mut search = Search::default();
    let mut server = search.exercise(&db, &url(PASSWORD)).await;

    // MySQL quotes the value that it refuses, and the value here is a body.
    db.execute("DELETE FROM webhook_event_bodies; ALTER TABLE webhook_event_bodies MODIFY body INT").await;
    search.send(&server, webhook("refused by the database"), 503).await;
    mysql.process.kill();
    search.send(&server, webhook("no database"), 503).await;
    let operator = Operator::sign_in(&server).await;
    search.texts.push(("a page", operator.page_with(&server, "/console", 503).await));
    search.command(&server, &["check"]).await.failure();
    mysql.restart().await;
    for url in [url(WRONG_PASSWORD), url(PASSWORD) + "?no-such=option", url(PASSWORD).replace("mysql:", "mysq:")] {
        server.set_env("HOOKPROOF_DATABASE__URL", url);
        search.command(&server, &["check"]).await.failure();
    }
    search.finish(server).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn nothing_private_leaks_on_sqlite() {
    let db = Database::sqlite();
    let mut search = Search::default();
    let server = search.exercise(&db, &db.url()).await;
    db.execute("DROP TABLE webhook_event_bodies").await;
    search.send(&server, webhook("refused by the database"), 503).await;
    search.finish(server).await;
}

impl Search {
    /// Runs a server at the most verbose level through every path that works with a database.
    async fn exercise(&mut self, db: &Database, url: &str) -> Server {
        let port = Port::reserve();
        let forwarded = Arc::new(Mutex::new(Vec::new()));
        start_destination(&port, forwarded.clone());
        let settings = format!(
            "{NO_RETRIES}\nmax-body-bytes = 4096\nforward = {{ url = 'http://{}/', secret = {{ env = 'FORWARD' }} }}",
            port.address()
        );
        let server = (Installation::new(db).settings(settings).with_admin())
            .env("HOOKPROOF_DATABASE__URL", url)
            .env("HOOKPROOF_LOG__LEVEL", "trace")
            .env("FORWARD", format!("whsec_{}", BASE64_STANDARD.encode(FORWARD_KEY)))
            .serve()
            .await;

        let good = webhook("good");
        self.send(&server, good.clone(), 202).await;
        self.send(&server, good.retried(), 200).await;
        self.send(&server, good.clone(), 401).await;
        let failing = self.send(&server, webhook("failing"), 202).await;
        let forged = self.send(&server, webhook("forged").secret(WRONG_SECRET), 401).await;
        self.send(&server, webhook("spaced").secret(&format!("{SECRET}\n")), 401).await;
        self.send(&server, webhook("late").at(unix_now() - 900), 401).await;
        self.send(&server, webhook("astray").source("elsewhere"), 404).await;
        self.send(&server, Webhook::new(CONTENT.repeat(1000)), 413).await;
        for value in [good.signature(), format!("t={0},v1={0}", good.signature()), format!("t=1,v1=!{SECRET}")] {
            let request = good.request().replacing(SIGNATURE_HEADER, value).header("Authorization", ADMIN_TOKEN);
            assert_eq!(server.send(request).await.status, 401);
        }
        let statuses = async || db.column("SELECT status FROM webhook_deliveries ORDER BY id").await;
        eventually("both to be forwarded", async || (statuses().await == ["completed", "dead"]).then_some(())).await;
        assert_eq!(forwarded.lock().len(), 2);
        self.private.append(&mut forwarded.lock());

        post(&server, "/console/sign-in", &[("token", WRONG_TOKEN)]).send().await.unwrap();
        http_client().get(server.admin_url("/metrics")).bearer_auth(WRONG_TOKEN).send().await.unwrap();
        let operator = Operator::sign_in(&server).await;
        self.private.push(operator.cookie.split_once('.').unwrap().1.into());
        let receipts = db.column("SELECT request_id FROM webhook_receipt_logs").await;
        let pages = ["".into(), "/receipts".into(), "/events".into(), format!("/events/{failing}")];
        for path in pages.into_iter().chain(receipts.iter().map(|id| format!("/receipts/{id}"))) {
            self.texts.push(("a page", operator.page(&server, &format!("/console{path}")).await));
        }
        assert!(operator.page(&server, &format!("/console/events/{failing}?body=1")).await.contains(CONTENT));
        self.command(&server, &["receipts", "explain", &forged]).await;
        self.command(&server, &["receipts", "recover", "--source", "recruitment"]).await.success();
        self.command(&server, &["receipts", "list", "--all", "--format", "json"]).await.success();
        self.command(&server, &["cleanup"]).await;
        for table in ["webhook_receipt_logs", "webhook_event_attempts"] {
            self.texts.push((table, db.rows(&format!("SELECT * FROM {table}")).await.concat().join("\n")));
        }
        server
    }

    /// Sends a request, noting its signature and the one that was expected of it.
    async fn send(&mut self, server: &Server, webhook: Webhook, status: u16) -> String {
        self.private.extend([webhook.signature(), webhook.clone().secret(SECRET).signature()]);
        let reply = server.send(webhook).await;
        assert_eq!(reply.status, status);
        self.texts.push(("an answer", reply.body.clone()));
        reply.request_id()
    }

    async fn command(&mut self, server: &Server, arguments: &[&str]) -> Output {
        let output = server.run(arguments).await;
        self.texts.push(("a command's output", output.text() + &output.stderr));
        output
    }

    async fn finish(mut self, mut server: Server) {
        let metrics = Scrape::of(&server).await;
        assert_eq!(metrics.of_recruitment("attempts_total", r#",result="dead""#), Some(1.));
        let log = server.stop().await;
        for line in ["request received", "request rejected", "request not stored", "console sign-in"] {
            assert!(log.stderr.contains(line), "the log has no {line:?}");
        }
        self.texts.extend([("the metrics", metrics.0), ("the log", log.text() + &log.stderr)]);

        let fixed = [SECRET, WRONG_SECRET, ADMIN_TOKEN, WRONG_TOKEN, PASSWORD, WRONG_PASSWORD, FORWARD_KEY, CONTENT];
        for private in fixed.into_iter().chain(self.private.iter().map(String::as_str)) {
            for spelling in spellings(private) {
                for (place, text) in &self.texts {
                    let line = text.lines().find(|line| line.contains(&spelling));
                    assert_eq!(line, None, "{private} is in {place}, as {spelling}");
                }
            }
        }
    }
}

fn webhook(event_id: &str) -> Webhook {
    Webhook::new(json!({ "content": CONTENT, "event_id": event_id, "type": "contact.created" }).to_string())
}

/// The start of a value as text, and as the dumps and encodings that programs print bytes in.
fn spellings(private: &str) -> Vec<String> {
    let forms = |bytes: &[u8]| {
        let decimal = format!("{:?}", &bytes[..15]).trim_matches(['[', ']']).to_owned();
        let base64 = (0..3).map(|shift| BASE64_STANDARD.encode(&bytes[shift..shift + 15]));
        [decimal, hex::encode(&bytes[..15]), hex::encode_upper(&bytes[..15])]
            .into_iter()
            .chain(base64)
            .collect::<Vec<_>>()
    };
    let raw = hex::decode(private).ok().map(|bytes| forms(&bytes)).unwrap_or_default();
    [vec![private[..20].into()], forms(private.as_bytes()), raw].concat()
}

/// A destination that notes the signatures it is sent, and fails one event by echoing the whole request.
fn start_destination(port: &Port, signatures: Arc<Mutex<Vec<String>>>) {
    let handle = move |request: HttpRequest, body: String| {
        let signature = request.headers().get("webhook-signature").unwrap().to_str().unwrap();
        signatures.lock().push(signature.trim_start_matches("v1,").into());
        let mut response =
            if body.contains("failing") { HttpResponse::InternalServerError() } else { HttpResponse::Ok() };
        std::future::ready(response.body(format!("{signature} {body}")))
    };
    let server = HttpServer::new(move || App::new().default_service(web::to(handle.clone())));
    tokio::spawn(server.workers(1).disable_signals().bind(port.address()).unwrap().run());
}
