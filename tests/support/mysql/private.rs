//! A MySQL server of one test's own.

use std::net::SocketAddr;
use std::process::Command;

use mysql_async::Conn;
use mysql_async::prelude::Queryable;
use url::Url;

use super::connect;
use super::distribution::Distribution;
use crate::support::{Database, Port, Process, Scratch, eventually};

/// A server that a test may kill, freeze or reconfigure. It is durable as MySQL is by default: the binary log is on,
/// and both logs are flushed at each commit. `root` has no password.
pub struct PrivateMysql {
    /// The running `mysqld`.
    pub process: Process,
    command: Command,
    port: Port,
    _folder: Scratch,
}

impl PrivateMysql {
    /// Starts a small server.
    pub async fn start() -> Self {
        Self::start_with(&[]).await
    }

    /// Starts one with further `mysqld` options, which win over the defaults.
    pub async fn start_with(options: &[&str]) -> Self {
        let distribution = Distribution::find()
            .unwrap_or_else(|reasons| panic!("This test starts a MySQL of its own, and found no mysqld:\n{reasons}"));
        let folder = Scratch::new();
        let port = Port::reserve();
        let data = folder.path().join("data");
        distribution.copy_template(&data);

        let mut command = distribution.command(&data);
        command.args(["--bind-address=127.0.0.1", &format!("--port={}", port.number()), "--mysqlx=OFF"]);
        // The socket's path is relative to the data folder, since a full one may be too long for a socket.
        command.args(["--socket=mysql.sock", "--secure-file-priv=NULL", "--performance-schema=OFF"]);
        // The kernel's slots for asynchronous I/O run out when many servers run at once.
        command.args(["--innodb-use-native-aio=OFF"]).args(options);
        let mut server = Self { process: Process::spawn(&mut command), command, port, _folder: folder };
        server.wait_for_login().await;
        server
    }

    /// Kills it if it runs, and starts it on the same data and port.
    pub async fn restart(&mut self) {
        self.process.kill();
        self.process = Process::spawn(&mut self.command);
        self.wait_for_login().await;
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.port.address()
    }

    /// Its URL for `root`, with no database.
    pub fn url(&self) -> Url {
        Url::parse(&format!("mysql://root@{}", self.address())).unwrap()
    }

    /// Makes an empty database, which goes when the server does.
    pub async fn database(&self) -> Database {
        Database::create_on(&self.url(), false).await
    }

    /// Opens a connection as `root`.
    pub async fn connect(&self) -> Conn {
        connect(&self.url()).await.unwrap()
    }

    /// Runs statements as `root`.
    pub async fn execute(&self, sql: &str) {
        let mut connection = self.connect().await;
        connection.query_drop(sql).await.unwrap_or_else(|error| panic!("{sql}: {error}"));
        connection.disconnect().await.unwrap();
    }

    async fn wait_for_login(&mut self) {
        let url = self.url();
        let login = eventually("mysqld to start", async || {
            assert_eq!(self.process.exited(), None, "mysqld ended while starting");
            connect(&url).await.ok()
        });
        login.await.disconnect().await.unwrap();
    }
}
