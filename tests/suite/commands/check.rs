//! `check`, `migrate`, and what start-up refuses.

use super::assert_refused;
use crate::support::{Database, Installation, Port, on_both_stores};

on_both_stores!(check_changes_nothing_and_migrate_needs_no_secret, a_database_from_a_newer_release_is_refused);

async fn check_changes_nothing_and_migrate_needs_no_secret(db: Database) {
    let here = Installation::new(&db);
    let without_secret = Installation::new(&db).without_env("RECRUITMENT_WEBHOOK_SECRET");
    for _ in 0..2 {
        let report = here.run(&["check"]).await.success().text();
        assert!(report.contains("to be migrated") && report.ends_with("\nok\n"), "{report}");
    }
    assert_eq!(without_secret.run(&["migrate"]).await.success().text(), "Applied 2 migrations.\n");
    without_secret.run(&["cleanup"]).await.success();
    assert!(here.run(&["check"]).await.success().text().contains("up to date"));
    assert_refused(&without_secret.run(&["check"]).await, 3, &["RECRUITMENT_WEBHOOK_SECRET is not set"]);
}

async fn a_database_from_a_newer_release_is_refused(db: Database) {
    let here = Installation::new(&db);
    here.run(&["migrate"]).await.success();
    db.execute("INSERT INTO webhook_migrations VALUES ('m9999_later', 0)").await;
    for command in ["check", "migrate", "serve", "cleanup"] {
        assert_refused(&here.run(&[command]).await, 4, &["newer release", "upgrade hookproof"]);
    }
}

#[tokio::test]
async fn a_body_limit_that_mysql_cannot_carry_is_refused() {
    let db = Database::mysql().await;
    let settings = "server.max-buffered-bytes = 1073741824\nsources.recruitment.max-body-bytes = 1073741824";
    for command in ["check", "serve"] {
        let refused = Installation::new(&db).settings(settings).run(&[command]).await;
        assert_refused(&refused, 3, &["sources.recruitment.max-body-bytes", "max_allowed_packet"]);
    }
}

#[tokio::test]
async fn every_kind_of_secret_is_checked() {
    let cases = [
        ("admin.token.env = 'UNSET'", "admin.token: the variable UNSET is not set"),
        ("sources.recruitment.forward = { url = 'http://127.0.0.1:1', secret.env = 'PLAIN' }", "forward.secret: "),
    ];
    for (settings, message) in cases {
        let here = Installation::new(&Database::sqlite()).settings(settings).env("PLAIN", "text");
        assert_refused(&here.run(&["check"]).await, 3, &[message]);
        assert_refused(&here.run(&["serve"]).await, 3, &[message]);
    }
}

#[tokio::test]
async fn secrets_that_work_but_should_not_stay_get_a_warning() {
    let settings =
        "sources.recruitment.secrets = [{ env = 'RECRUITMENT_WEBHOOK_SECRET', not-after = 2020-01-01T00:00:00Z }]";
    let here = Installation::new(&Database::sqlite()).settings(settings).env("HOOKPROOF_ADMIN__TOKEN", "admin");
    let report = here.env("RECRUITMENT_WEBHOOK_SECRET", "secret\r").run(&["check"]).await.success().text();
    for warning in ["short enough to guess", "past their not-after", "secrets[0] starts or ends with white space"] {
        assert!(report.contains(warning), "{report}");
    }
}

#[tokio::test]
async fn a_bad_database_is_named_without_its_password() {
    let db = Database::mysql().await;
    let closed = Port::reserve();
    let cases = [
        (format!("mysql://nobody:hush@{}/{}", db.address(), db.name()), 4, "cannot connect to mysql://nobody@"),
        (format!("mysql://app:hush@{}/hooks", closed.address()), 4, "cannot connect"),
        (format!("mysql://app:hush#1@{}/hooks", closed.address()), 3, "percent-encode"),
        (format!("postgres://app:hush@{}/hooks", closed.address()), 3, "mysql://"),
        ("sqlite://absent/a.db".to_owned(), 3, "does not exist"),
    ];
    for (url, code, cause) in cases {
        let here = Installation::new(&db).env("HOOKPROOF_DATABASE__URL", url).env("HOOKPROOF_LOG__LEVEL", "trace");
        let refused = here.run(&["check"]).await;
        assert_refused(&refused, code, &["database.url: ", cause]);
        assert!(!format!("{refused:?}").contains("hush"), "{refused:?}");
    }
}
