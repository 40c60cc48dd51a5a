//! A relay that puts a database at a distance, and counts the round trips to it.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::Duration;

/// Holds back the first bytes of each request, and lasts as long as the process. It runs on threads, since Tokio's
/// timers count whole milliseconds.
pub struct Distance {
    address: SocketAddr,
    round_trips: Arc<AtomicUsize>,
}

impl Distance {
    /// Starts passing connections to `backend`, with `delay` added to each round trip.
    pub fn to(backend: SocketAddr, delay: Duration) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let this = Self { address: listener.local_addr().unwrap(), round_trips: Arc::default() };
        let round_trips = this.round_trips.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let round_trips = round_trips.clone();
                thread::spawn(move || relay(&client, backend, delay, &round_trips));
            }
        });
        this
    }

    /// Where clients connect.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// How many requests have followed an answer, on all connections.
    pub fn round_trips(&self) -> usize {
        self.round_trips.load(SeqCst)
    }
}

fn relay(client: &TcpStream, backend: SocketAddr, delay: Duration, round_trips: &AtomicUsize) -> io::Result<()> {
    let backend = &TcpStream::connect(backend)?;
    let was_answered = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| pass(backend, client, || was_answered.store(true, SeqCst)));
        pass(client, backend, || {
            if was_answered.swap(false, SeqCst) {
                round_trips.fetch_add(1, SeqCst);
                thread::sleep(delay);
            }
        })
    })
}

fn pass(mut from: &TcpStream, mut to: &TcpStream, before_each_write: impl Fn()) -> io::Result<()> {
    to.set_nodelay(true)?;
    let mut buffer = vec![0; 4 << 20];
    loop {
        let length = from.read(&mut buffer).unwrap_or(0);
        if length == 0 {
            return to.shutdown(Shutdown::Both);
        }
        before_each_write();
        to.write_all(&buffer[..length])?;
    }
}
