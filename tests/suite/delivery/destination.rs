//! A loopback server to forward to.

use std::{net::SocketAddr, sync::Arc};

use parking_lot::Mutex;
use reqwest::header::{HeaderMap, HeaderName};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use crate::support::Port;

/// The secret that forwarded requests are signed with.
pub const FORWARD_SECRET: &str = "whsec_YSBmb3J3YXJkIHNlY3JldCBmb3IgdGhlIHRlc3Rz";

/// Serves until it is dropped.
pub struct Destination {
    _listening: JoinSet<()>,
}

/// A request as it arrived.
#[derive(Clone)]
pub struct Seen {
    pub line: String,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// The requests that have arrived.
pub type Log = Arc<Mutex<Vec<Seen>>>;

/// A status, and perhaps a `Retry-After`.
pub struct Answer(pub u16, pub Option<String>);

impl From<u16> for Answer {
    fn from(status: u16) -> Self {
        Self(status, None)
    }
}

impl Seen {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn event_id(&self) -> &str {
        self.header("hookproof-event-id")
    }
}

impl Destination {
    /// Answers at once, and keeps each request.
    pub async fn recording<A: Into<Answer> + Send>(
        port: &Port,
        answer: impl Fn(&Seen) -> A + Send + Sync + 'static,
    ) -> (Self, Log) {
        let log = Log::default();
        let shared = log.clone();
        let answer = move |seen: Seen| {
            let answer = answer(&seen);
            shared.lock().push(seen);
            std::future::ready(answer)
        };
        (Self::start(port.address(), answer).await, log)
    }

    /// Answers each request with the status that `answer` gives, and with a `Location` on the same server.
    pub async fn start<Status: Future<Output: Into<Answer>> + Send>(
        address: SocketAddr,
        answer: impl Fn(Seen) -> Status + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind(address).await.unwrap();
        let answer = Arc::new(answer);
        let mut listening = JoinSet::new();
        listening.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let mut stream = BufReader::new(stream);
                let answer = answer.clone();
                connections.spawn(async move {
                    while let Some(seen) = read(&mut stream).await {
                        let Answer(status, wait) = answer(seen).await.into();
                        let wait = wait.map(|wait| format!("retry-after: {wait}\r\n")).unwrap_or_default();
                        let reply = format!(
                            "HTTP/1.1 {status} X\r\n{wait}location: /moved\r\ncontent-length: 7\r\n\r\nprivate"
                        );
                        _ = stream.write_all(reply.as_bytes()).await;
                    }
                });
            }
        });
        Self { _listening: listening }
    }

    /// Settings that forward `recruitment` to this URL. `source` and `forward` are further keys of the two tables.
    pub fn settings(url: &str, source: &str, forward: &str) -> String {
        format!(
            "[sources.recruitment]\nscheme = 'recruitment'\nsecrets = [{{ env = 'RECRUITMENT_WEBHOOK_SECRET' }}]\n{source}\n\
             [sources.recruitment.forward]\nurl = '{url}'\nsecret = {{ env = 'FORWARD_SECRET' }}\n{forward}"
        )
    }
}

async fn read(stream: &mut BufReader<TcpStream>) -> Option<Seen> {
    let mut line = String::new();
    let mut headers = <HeaderMap>::with_capacity(16);
    let mut field = String::new();
    stream.read_line(&mut line).await.ok().filter(|bytes| *bytes > 0)?;
    while stream.read_line(&mut field).await.ok()? > "\r\n".len() {
        let (name, value) = field.split_once(':')?;
        headers.append(name.parse::<HeaderName>().ok()?, value.trim().parse().ok()?);
        field.clear();
    }
    let length = headers.get("content-length").map_or(Some(0), |length| length.to_str().ok()?.parse().ok())?;
    let mut body = vec![0; length];
    stream.read_exact(&mut body).await.ok()?;
    Some(Seen { line, headers, body })
}
