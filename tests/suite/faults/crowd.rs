//! Senders of 10 MiB bodies who wait after a 503. They share one filler and its hashing, so that they cost little.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use tokio::task::JoinSet;

use crate::support::{Connection, NONCE_HEADER, Reply, Request, SECRET, SIGNATURE_HEADER, random_hex, unix_now};

/// They send until this is dropped, or their signed time is too old.
pub struct Crowd {
    shared: Arc<Shared>,
    senders: JoinSet<()>,
}

struct Shared {
    address: SocketAddr,
    time: i64,
    /// Every body up to its id, and the signature's state after it.
    filler: Vec<u8>,
    signer: Hmac<Sha256>,
    accepted: AtomicUsize,
}

impl Crowd {
    pub fn start(address: SocketAddr, senders: usize) -> Self {
        assert!(address.ip().is_loopback(), "load goes to this machine only");
        let time = unix_now();
        let mut filler = br#"{"type":"contact.created","note":""#.to_vec();
        filler.resize((10 << 20) - 64, b'x');
        let signer = Hmac::<Sha256>::new_from_slice(SECRET.as_bytes()).unwrap();
        let signer = signer.chain_update(format!("{time}.")).chain_update(&filler);
        let shared = Arc::new(Shared { address, time, filler, signer, accepted: AtomicUsize::new(0) });
        Self { senders: (0..senders).map(|_| Arc::clone(&shared).keep_sending()).collect(), shared }
    }

    /// How many events have been accepted. It fails if a sender got an answer other than 202 or 503.
    pub fn accepted(&mut self) -> usize {
        assert!(self.senders.try_join_next().is_none(), "a sender has failed");
        self.shared.accepted.load(Relaxed)
    }
}

impl Shared {
    async fn keep_sending(self: Arc<Self>) {
        loop {
            let reply = self.send().await;
            if reply.status == 202 {
                self.accepted.fetch_add(1, Relaxed);
            } else {
                assert_eq!(reply.status, 503, "{reply:?}");
                tokio::time::sleep(Duration::from_secs(reply.header("retry-after").unwrap().parse().unwrap())).await;
            }
        }
    }

    async fn send(&self) -> Reply {
        let end = format!(r#"","event_id":"evt_{}"}}"#, random_hex(12));
        let signature = hex::encode(self.signer.clone().chain_update(&end).finalize().into_bytes());
        let request = Request::new("POST", "/webhooks/recruitment")
            .header(SIGNATURE_HEADER, format!("t={},v1={signature}", self.time))
            .header(NONCE_HEADER, random_hex(16))
            .header("Content-Length", (self.filler.len() + end.len()).to_string());
        let mut connection = Connection::open(self.address).await.unwrap();
        for part in [&request.head(), &self.filler, end.as_bytes()] {
            // A server that has refused the body may hang up before it is all written.
            if connection.write(part).await.is_err() {
                break;
            }
        }
        connection.reply().await.unwrap()
    }
}
