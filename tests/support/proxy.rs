//! A TCP proxy that fails on demand.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;

/// What a proxy does to traffic.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// Passes everything.
    None,
    /// Keeps connections open, new ones too, and passes nothing until the fault is lifted.
    Hang,
    /// Like `Hang`, but a connection that it catches stays silent for good, as behind a firewall that forgot it.
    BlackHole,
    /// Closes every connection, new ones too.
    Drop,
    /// Closes a connection instead of passing on MySQL's `COMMIT`. The client must not use TLS.
    DropBeforeCommit,
    /// Passes on `COMMIT`, and closes the connection instead of passing back the answer. The client must not use TLS.
    DropAfterCommit,
}

/// Stands between a client and a backend until it is dropped.
pub struct Proxy {
    address: SocketAddr,
    state: watch::Sender<State>,
    commits_cut: Arc<AtomicUsize>,
    _acceptor: JoinSet<()>,
}

#[derive(Clone, Copy)]
struct State {
    backend: SocketAddr,
    fault: Fault,
}

impl Proxy {
    /// Starts passing connections to `backend`.
    pub async fn to(backend: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let (state, watched) = watch::channel(State { backend, fault: Fault::None });
        let commits_cut = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&commits_cut);
        let mut acceptor = JoinSet::new();
        acceptor.spawn(async move {
            let mut relays = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                relays.spawn(relay(client, watched.clone(), Arc::clone(&counter)));
            }
        });
        Self { address, state, commits_cut, _acceptor: acceptor }
    }

    /// Where clients connect.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Starts a fault, or lifts it with [`Fault::None`].
    pub fn set(&self, fault: Fault) {
        self.state.send_modify(|state| state.fault = fault);
    }

    /// Sends new connections to `backend`. Open ones stay where they are.
    pub fn switch_to(&self, backend: SocketAddr) {
        self.state.send_modify(|state| state.backend = backend);
    }

    /// How many connections it has closed at a `COMMIT`.
    pub fn commits_cut(&self) -> usize {
        self.commits_cut.load(SeqCst)
    }
}

/// Whether these bytes end a text whose last statement is a `COMMIT`. Values are sent as hex, so none can pose as one.
fn is_commit(bytes: &[u8]) -> bool {
    bytes.windows(7).any(|window| window == b";COMMIT" || window == b"\x03COMMIT")
}

/// Reads one packet. An `OK` is a zero, two numbers of variable length and the status, which says whether more follow.
async fn has_more_answers(backend: &mut TcpStream) -> io::Result<bool> {
    const MORE_RESULTS: u8 = 8;
    let mut packet = vec![0; (backend.read_u32_le().await? & 0xff_ffff) as usize];
    backend.read_exact(&mut packet).await?;
    let after_number = |at: usize| at + if packet[at] == 0xfc { 3 } else { 1 };
    Ok(packet[0] == 0 && packet[after_number(after_number(1))] & MORE_RESULTS != 0)
}

async fn relay(mut client: TcpStream, mut state: watch::Receiver<State>, cut: Arc<AtomicUsize>) -> io::Result<()> {
    let address = state.borrow().backend;
    let mut backend = TcpStream::connect(address).await?;
    client.set_nodelay(true)?;
    backend.set_nodelay(true)?;
    let mut request = vec![0; 1 << 16];
    let mut answer = vec![0; 1 << 16];
    loop {
        let fault = state.borrow_and_update().fault;
        match fault {
            Fault::Drop => return Ok(()),
            Fault::BlackHole => {
                drop(backend);
                return tokio::io::copy(&mut client, &mut tokio::io::sink()).await.map(drop);
            }
            _ => {}
        }
        tokio::select! {
            biased;
            changed = state.changed() => changed.map_err(io::Error::other)?,
            read = backend.read(&mut answer), if fault != Fault::Hang => match read? {
                0 => return Ok(()),
                length => client.write_all(&answer[..length]).await?,
            },
            read = client.read(&mut request), if fault != Fault::Hang => {
                let bytes = &request[..read?];
                if bytes.is_empty() {
                    return Ok(());
                }
                if matches!(fault, Fault::DropBeforeCommit | Fault::DropAfterCommit) && is_commit(bytes) {
                    if fault == Fault::DropAfterCommit {
                        backend.write_all(bytes).await?;
                        // Each statement of the text has an answer, and the last shows that the commit is done.
                        while has_more_answers(&mut backend).await? {}
                    }
                    cut.fetch_add(1, SeqCst);
                    return Ok(());
                }
                backend.write_all(bytes).await?;
            }
        }
    }
}
