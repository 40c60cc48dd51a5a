//! A newcomer's first minutes: `serve --init`, the command that it prints, and `receipts list`.

use std::os::unix::fs::PermissionsExt;

use crate::support::{Database, Installation, Server, eventually};

#[tokio::test]
async fn init_serves_on_sqlite_and_accepts_the_command_that_it_prints() {
    let mut server = init(Installation::empty()).await;

    try_the_printed_command(&server).await;

    let data = server.folder().join("hookproof-data").metadata().unwrap();
    assert_eq!(data.permissions().mode() & 0o077, 0, "others can read the secrets");
    // The second run must keep the secret and the database of the first.
    server.restart().await;
    assert_eq!(server.json(&["receipts", "list"]).await.len(), 1);
}

#[tokio::test]
async fn init_serves_on_mysql_when_given_its_url() {
    let db = Database::mysql().await;
    let server = init(Installation::empty().env("HOOKPROOF_DATABASE__URL", db.url())).await;

    try_the_printed_command(&server).await;

    db.assert_outcomes(&[("OK", 1)]).await;
}

/// Runs `serve --init`, off the default ports, which may be in use on this machine.
async fn init(installation: Installation) -> Server {
    let intake = installation.address().to_string();
    let admin = installation.admin_address().to_string();
    let installation = installation.env("HOOKPROOF_SERVER__LISTEN", intake).env("HOOKPROOF_ADMIN__LISTEN", admin);
    installation.serve_with(&["serve", "--init"]).await
}

async fn try_the_printed_command(server: &Server) {
    let command = eventually("the command to try", async || {
        let printed = server.process.stdout() + &server.process.stderr();
        printed.lines().find(|line| line.contains(" send ")).map(str::to_owned)
    })
    .await;

    let arguments: Vec<_> = command.split_whitespace().skip_while(|word| *word != "send").collect();
    server.run(&arguments).await.success();

    let listing = server.run(&["receipts", "list"]).await.success().text();
    assert!(listing.contains("recruitment") && listing.contains("OK"), "{listing}");
}
