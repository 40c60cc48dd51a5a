//! `serve --init`.

use std::{fs, os::unix::fs::PermissionsExt};

use super::assert_refused;
use crate::support::{Database, Installation, Process, Server, Webhook, eventually};

#[tokio::test]
async fn the_first_run_serves_and_its_send_command_works_as_printed() {
    let mut server = listening_anywhere().serve_with(&["serve", "--init"]).await;
    send_as_printed(&server).await;
    assert_eq!(server.json(&["receipts", "list"]).await[0]["outcome"], "OK");

    let read = |name: &str| fs::read_to_string(server.folder().join("hookproof-data").join(name)).unwrap();
    let secret = read("recruitment-secret");
    let token = read("admin-token");
    assert!(secret.trim().len() == 64 && token.trim().len() == 64 && secret != token);
    let output = server.process.stdout() + &server.process.stderr();
    assert!(!output.contains(secret.trim()) && !output.contains(token.trim()));
    for name in ["", "recruitment-secret", "admin-token", "data-key", "hookproof.db"] {
        let mode = fs::metadata(server.folder().join("hookproof-data").join(name)).unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{name} is open to others");
    }

    // Run again, it keeps the settings, the secrets and the data.
    let edited = fs::read_to_string(server.folder().join("hookproof.toml")).unwrap() + "# edited\n";
    let file = server.write("hookproof.toml", &edited);
    server.restart().await;
    assert_eq!(fs::read_to_string(file).unwrap(), edited);
    assert_eq!(server.send(Webhook::event("evt_1").secret(secret.trim())).await.status, 202);
    send_as_printed(&server).await;
    assert_eq!(server.json(&["receipts", "list"]).await.len(), 3);
}

#[tokio::test]
async fn the_first_run_uses_a_mysql_url_without_writing_it_down() {
    let db = Database::mysql().await;
    let installation = listening_anywhere().env("HOOKPROOF_DATABASE__URL", db.url());
    let server = installation.serve_with(&["serve", "--init", "--config", "it's here/settings.toml"]).await;
    send_as_printed(&server).await;
    assert_eq!(db.count("webhook_events").await, 1);

    let file = server.folder().join("it's here/settings.toml");
    assert!(!fs::read_to_string(&file).unwrap().contains(db.name()));
    let without_the_variable = Installation::empty().run(&["migrate", "--config", file.to_str().unwrap()]).await;
    assert_refused(&without_the_variable, 3, &["database.url: is not set"]);
}

#[tokio::test]
async fn without_init_there_is_no_fallback_database_and_no_built_in_secret() {
    let here = listening_anywhere();
    assert_refused(&here.run(&["serve"]).await, 3, &["database.url", "serve --init"]);
    let here = here.env("HOOKPROOF_DATABASE__URL", "sqlite://a.db");
    assert_refused(&here.run(&["serve"]).await, 3, &["RECRUITMENT_WEBHOOK_SECRET is not set"]);
    assert_eq!(fs::read_dir(here.folder()).unwrap().count(), 0);
}

fn listening_anywhere() -> Installation {
    let here = Installation::empty();
    let intake = here.address().to_string();
    here.env("HOOKPROOF_SERVER__LISTEN", intake).env("HOOKPROOF_ADMIN__LISTEN", "127.0.0.1:0")
}

/// Runs the printed line in a shell that has another folder and none of the server's variables.
async fn send_as_printed(server: &Server) {
    let printed = async || server.process.stdout().lines().find(|line| line.contains(" send ")).map(str::to_owned);
    let line = eventually("the send command", printed).await;
    let elsewhere = Installation::empty();
    Process::spawn(elsewhere.command("sh").args(["-c", &line])).wait().await.success();
}
