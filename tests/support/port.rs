//! Loopback ports that stay a test's own while its server is down.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};

/// A TCP port that no other test takes while this lives, so a server can be killed and come back on it.
///
/// It lies below the range that the kernel gives to outgoing connections. The UDP port of the same number is the lock
/// between test processes.
pub struct Port(UdpSocket);

impl Port {
    /// Reserves a free port.
    pub fn reserve() -> Self {
        (0..1000)
            .find_map(|_| {
                let address = (Ipv4Addr::LOCALHOST, rand::random_range(20_000..32_000));
                let lock = UdpSocket::bind(address).ok()?;
                // Binding without listening: a child forked at this moment would keep a listener open for a while.
                let probe = tokio::net::TcpSocket::new_v4().ok()?;
                probe.set_reuseaddr(true).ok()?;
                probe.bind(address.into()).ok().map(|()| Self(lock))
            })
            .expect("a free loopback port")
    }

    /// `127.0.0.1` and the port.
    pub fn address(&self) -> SocketAddr {
        self.0.local_addr().unwrap()
    }

    /// The port alone.
    pub fn number(&self) -> u16 {
        self.address().port()
    }
}
