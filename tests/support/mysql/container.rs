//! MySQL in a container, where Docker runs.

use std::path::{Path, PathBuf};

use testcontainers::core::IntoContainerPort;
use testcontainers::runners::AsyncRunner;
use testcontainers::{GenericImage, ImageExt};
use url::Url;

use super::connect;
use crate::support::watchdog::Watchdog;
use crate::support::{eventually, random_hex};

/// Starts a container, and returns its URL and the watchdog that removes it.
pub async fn start() -> anyhow::Result<(Url, Watchdog)> {
    anyhow::ensure!(engine_is_set_up(), "DOCKER_HOST is not set and there is no Docker socket");
    let name = format!("hookproof-test-{}", random_hex(6));
    let password = random_hex(16);
    // testcontainers removes a container only on drop, which neither a static nor a killed process gets.
    let remover = Watchdog::new(r#"docker rm --force --volumes "$1" || podman rm --force --volumes "$1""#, &name);
    let container = GenericImage::new("mysql", "8.4")
        .with_exposed_port(3306.tcp())
        .with_container_name(name)
        .with_env_var("MYSQL_ROOT_PASSWORD", &password)
        .with_cmd(["--max-connections=2000", "--max-prepared-stmt-count=200000"])
        .start()
        .await?;
    let host = container.get_host().await?;
    let port = container.get_host_port_ipv4(3306).await?;
    std::mem::forget(container);

    let url = Url::parse(&format!("mysql://root:{password}@{host}:{port}"))?;
    // The image initialises with networking off, so the first login is to the real server.
    eventually("MySQL to start in its container", async || connect(&url).await.ok()).await.disconnect().await?;
    Ok((url, remover))
}

fn engine_is_set_up() -> bool {
    let under = |variable, socket| std::env::var_os(variable).map(|folder| Path::new(&folder).join(socket));
    let sockets = [
        Some(PathBuf::from("/var/run/docker.sock")),
        under("XDG_RUNTIME_DIR", ".docker/run/docker.sock"),
        under("HOME", ".docker/run/docker.sock"),
        under("HOME", ".docker/desktop/docker.sock"),
    ];
    std::env::var_os("DOCKER_HOST").is_some() || sockets.iter().flatten().any(|socket| socket.exists())
}
