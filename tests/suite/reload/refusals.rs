//! Settings that cannot be put in force, or not yet.

use super::rig::*;
use crate::{
    delivery::host::{Host, note},
    support::*,
};

#[tokio::test]
async fn bad_settings_change_nothing_and_the_log_says_why() {
    let mut server = serve(&Database::mysql().await, "").await;
    let huge = "max-body-bytes = 1073741824\n[server]\nmax-buffered-bytes = 2000000000";
    for (number, (keys, reason)) in [
        ("colour = 'red'", "sources.added.colour"),
        ("[sources.other]\nscheme = 'github'\nsecrets = [{ file = 'absent' }]", "absent"),
        ("forward = { url = 'http://127.0.0.1/', secret = { env = 'UNSET' } }", "UNSET"),
        ("[sources.ats]\nscheme = 'github'\ntenants = true", "encryption.keys"),
        (huge, "max_allowed_packet"),
    ]
    .into_iter()
    .enumerate()
    {
        let logged = refuse(&mut server, &(source("added") + keys)).await;
        assert!(logged.contains(reason), "{logged}");
        accept(&server, &number.to_string()).await;
        assert_eq!(server.send(Webhook::event("1").source("added")).await.status, 404);
    }
    std::fs::remove_file(server.folder().join("hookproof.toml")).unwrap();
    assert_eq!(hang_up(&mut server).await["message"], REFUSED);
    let metrics = server.admin_get("/metrics").send().await.unwrap().text().await.unwrap();
    assert!(metrics.contains("recruitment") && !metrics.contains("added"));
}

#[tokio::test]
async fn keys_that_need_a_restart_are_named_without_values_and_the_rest_applies() {
    let db = Database::sqlite();
    let installation = Installation::new(&db).without_env("HOOKPROOF_DATABASE__URL");
    let mut server = installation.settings(format!("database.url = '{}'", db.url())).serve().await;
    let changed = "database.url = 'sqlite://elsewhere.db'\nserver.keep-alive-seconds = 77\nlog.level = 'off'\n";
    reload(&mut server, &format!("{changed}{}", source("added"))).await;
    let line = server.logged("need a restart").await;
    assert!(line.contains(r#""database.url, server.keep-alive-seconds, log.level""#), "{line}");
    assert!(!server.process.stderr().contains("elsewhere"));
    assert_eq!(server.send(Webhook::event("1").source("added")).await.status, 202);
    assert_eq!(db.event_ids().await, ["1"]);
}

#[tokio::test]
async fn a_handler_must_keep_its_consumer_and_goes_on_under_new_settings() {
    let db = Database::sqlite();
    let host = Host::start(&db, &recruitment(""), |builder| builder.on_any("recruitment", note)).await;
    let renamed = recruitment("[sources.recruitment.consumers.other]");
    for bad in [source("added"), renamed, forward(&Port::reserve(), "/", "")] {
        let error = reload_host(&host.hookproof, &bad).await.unwrap_err();
        assert!(error.to_string().contains("sources.recruitment"), "{error}");
    }
    host.accept(Webhook::event("1")).await;
    reload_host(&host.hookproof, &(recruitment("") + &source("added"))).await.unwrap();
    host.accept(Webhook::event("2")).await;
    host.accept(Webhook::event("3").source("added")).await;
    host.wait_for(2, "status = 'completed'").await;
    assert_eq!(db.count("notes").await, 2);
}
