//! Finding a real MySQL.

mod container;
mod distribution;
mod private;
mod sessions;

use std::any::Any;
use std::sync::OnceLock;

use mysql_async::{Conn, Opts, OptsBuilder};
use url::Url;

use self::distribution::Distribution;
pub use self::private::PrivateMysql;
pub use self::sessions::{Session, other_sessions};

/// The server that this process's tests share. One that is started here ends with the process.
pub fn shared_url() -> &'static Url {
    static SERVER: OnceLock<Result<Found, String>> = OnceLock::new();
    match SERVER.get_or_init(|| block_on(find)) {
        Ok((url, _)) => url,
        Err(reasons) => panic!("{reasons}"),
    }
}

/// Opens a connection that shares no code with the product's repositories.
pub async fn connect(url: &Url) -> mysql_async::Result<Conn> {
    // Otherwise the driver moves to the Unix socket that the server names, which may be another server's.
    Conn::new(OptsBuilder::from_opts(Opts::from_url(url.as_str())?).prefer_socket(false)).await
}

/// Runs `work` to its end from code that cannot await, inside a runtime or not.
pub fn block_on<T: Send>(work: impl AsyncFnOnce() -> T + Send) -> T {
    let run = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work());
    std::thread::scope(|scope| scope.spawn(run).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

/// A server's URL, and whatever keeps the server running.
type Found = (Url, Box<dyn Any + Send + Sync>);

async fn find() -> Result<Found, String> {
    if let Some(url) = std::env::var("TEST_MYSQL_URL").ok().filter(|url| !url.is_empty()) {
        let url = Url::parse(&url).map_err(|error| format!("TEST_MYSQL_URL is not a URL: {error}"))?;
        return Ok((url, Box::new(())));
    }
    let no_container = match container::start().await {
        Ok((url, remover)) => return Ok((url, Box::new(remover))),
        Err(reason) => reason,
    };
    if let Err(no_mysqld) = Distribution::find() {
        return Err(format!(
            "The tests need MySQL 8.4, and every way to get one failed:\n\
             - TEST_MYSQL_URL is not set (for example mysql://root:password@127.0.0.1:3306)\n\
             - Docker: {no_container:#}\n{no_mysqld}"
        ));
    }
    let server = PrivateMysql::start_with(&["--max-connections=2000", "--max-prepared-stmt-count=200000"]).await;
    Ok((server.url(), Box::new(server)))
}
