//! Headless Chromium, driven through the `chromedriver` on the PATH.

use std::{ops::Deref, os::unix::fs::MetadataExt, process::Command};

use fantoccini::{Client, ClientBuilder, Locator, elements::Element};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::net::TcpStream;

use crate::support::*;

/// A browser with a new profile. It ends with its driver, when this is dropped.
pub struct Browser {
    client: Client,
    driver: Port,
    _process: Process,
    pub folder: Scratch,
}

const FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
];

impl Browser {
    pub async fn desktop() -> Self {
        Self::start(json!({ "width": 1280, "height": 900, "mobile": false, "touch": false })).await
    }

    pub async fn phone() -> Self {
        Self::start(json!({ "width": 360, "height": 740, "touch": false })).await
    }

    /// Opens the console and signs in.
    pub async fn sign_in(&self, server: &Server) {
        self.open(server, "/console").await;
        self.element("input[name=token]").await.send_keys(ADMIN_TOKEN).await.unwrap();
        self.follow("button").await;
    }

    pub async fn open(&self, server: &Server, path: &str) {
        self.goto(&server.admin_url(path)).await.unwrap();
    }

    pub async fn element(&self, selector: &str) -> Element {
        self.find(Locator::Css(selector)).await.unwrap_or_else(|error| panic!("{selector}: {error}"))
    }

    /// The text that an element shows.
    pub async fn text(&self, selector: &str) -> String {
        self.element(selector).await.text().await.unwrap()
    }

    /// Clicks, and waits for the page that this leads to.
    pub async fn follow(&self, selector: &str) {
        self.leave(async { self.element(selector).await.click().await.unwrap() }).await;
    }

    /// Does something that loads another page, and waits for that page.
    pub async fn leave(&self, action: impl Future<Output = ()>) {
        self.evaluate("window.left = true").await;
        action.await;
        let arrived = "return !window.left && document.readyState == 'complete'";
        eventually("the next page", async || (self.execute(arrived, vec![]).await.ok()? == true).then_some(())).await;
    }

    /// The value of an expression. The driver's scripts are exempt from the page's policy.
    pub async fn evaluate(&self, expression: &str) -> Value {
        self.execute(&format!("return {expression}"), vec![]).await.unwrap()
    }

    /// The errors that the browser has reported since the last call, breaches of the policy among them.
    pub async fn errors(&self) -> Vec<Value> {
        let session = self.session_id().await.unwrap().unwrap();
        let request = http_client().post(format!("http://{}/session/{session}/se/log", self.driver.address()));
        let reply: Value = request.json(&json!({ "type": "browser" })).send().await.unwrap().json().await.unwrap();
        reply["value"].as_array().unwrap().iter().filter(|entry| entry["level"] == "SEVERE").cloned().collect()
    }

    async fn start(screen: Value) -> Self {
        let driver = Port::reserve();
        let folder = Scratch::new();
        let mut command = Command::new("chromedriver");
        let mut process = Process::spawn(command.arg(format!("--port={}", driver.number())));
        eventually("chromedriver to listen", async || {
            assert_eq!(process.exited(), None, "chromedriver ended");
            TcpStream::connect(driver.address()).await.ok()
        })
        .await;

        // Chromium refuses to start as root with its sandbox, which everybody else keeps.
        let is_root = folder.path().metadata().unwrap().uid() == 0;
        let profile = format!("--user-data-dir={}", folder.path().join("profile").display());
        let flags: Vec<_> =
            FLAGS.into_iter().chain([profile.as_str()]).chain(is_root.then_some("--no-sandbox")).collect();
        let options = json!({
            "args": flags,
            "mobileEmulation": { "deviceMetrics": screen },
            "prefs": { "download.default_directory": folder.path() },
        });
        let capabilities = [("goog:chromeOptions", options), ("goog:loggingPrefs", json!({ "browser": "ALL" }))];
        let client = ClientBuilder::new(HttpConnector::new())
            .capabilities(capabilities.into_iter().map(|(name, value)| (name.into(), value)).collect())
            .connect(&format!("http://{}", driver.address()))
            .await
            .expect("a Chromium that chromedriver can start");
        Self { client, driver, _process: process, folder }
    }
}

impl Deref for Browser {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
