//! A running `hookproof serve`.

use std::ops::{Deref, DerefMut};

use serde_json::Value;
use tokio::net::TcpStream;

use super::{ADMIN_TOKEN, Database, Installation, Output, Process, Reply, Request, eventually, http_client};

/// The real binary, serving. It derefs to its [`Installation`], so other commands run on the same settings.
pub struct Server {
    /// The running program: signals, output and memory.
    pub process: Process,
    arguments: Vec<String>,
    installation: Installation,
}

impl Server {
    /// Serves `db` with the default settings.
    pub async fn on(db: &Database) -> Self {
        Installation::new(db).serve().await
    }

    pub(super) async fn start(installation: Installation, arguments: &[&str]) -> Self {
        let process = installation.spawn(arguments);
        let mut server = Self { process, arguments: arguments.iter().map(|&a| a.into()).collect(), installation };
        server.wait_until_ready().await;
        server
    }

    /// Kills it if it runs, starts it on the same addresses and waits until it is ready. The log starts afresh.
    pub async fn restart(&mut self) {
        self.process.kill();
        self.process = self.spawn(&self.arguments.iter().map(String::as_str).collect::<Vec<_>>());
        self.wait_until_ready().await;
    }

    /// Sends SIGTERM and waits for a clean exit.
    pub async fn stop(&mut self) -> Output {
        self.process.signal("TERM");
        self.process.wait().await.success()
    }

    /// Waits until `/readyz` answers 200, and the admin listener accepts if there is one.
    pub async fn wait_until_ready(&mut self) {
        eventually("hookproof to be ready", async || {
            assert_eq!(self.process.exited(), None, "hookproof ended");
            let reply = Request::new("GET", "/readyz").try_send(self.address()).await.ok()?;
            let admin_is_up = !self.has_admin() || TcpStream::connect(self.admin_address()).await.is_ok();
            (reply.status == 200 && admin_is_up).then_some(())
        })
        .await;
    }

    /// Sends a [`Webhook`](super::Webhook) or a [`Request`] to intake.
    pub async fn send(&self, request: impl Into<Request>) -> Reply {
        request.into().send(self.address()).await
    }

    /// `GET`s a path of intake.
    pub async fn get(&self, path: &str) -> Reply {
        self.send(Request::new("GET", path)).await
    }

    /// The URL of a path on the admin listener.
    pub fn admin_url(&self, path: &str) -> String {
        format!("http://{}{path}", self.admin_address())
    }

    /// A `GET` on the admin listener, with the token.
    pub fn admin_get(&self, path: &str) -> reqwest::RequestBuilder {
        http_client().get(self.admin_url(path)).bearer_auth(ADMIN_TOKEN)
    }

    /// A `POST` on the admin listener, with the token.
    pub fn admin_post(&self, path: &str) -> reqwest::RequestBuilder {
        http_client().post(self.admin_url(path)).bearer_auth(ADMIN_TOKEN)
    }

    /// The JSON lines that it has logged so far.
    pub fn logs(&self) -> Vec<Value> {
        self.process.stderr().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// Waits for a log line that holds `text`, and returns it.
    pub async fn logged(&self, text: &str) -> String {
        let find = async || self.process.stderr().lines().find(|line| line.contains(text)).map(str::to_owned);
        eventually(&format!("a log line with {text:?}"), find).await
    }
}

impl Deref for Server {
    type Target = Installation;

    fn deref(&self) -> &Installation {
        &self.installation
    }
}

impl DerefMut for Server {
    fn deref_mut(&mut self) -> &mut Installation {
        &mut self.installation
    }
}
