//! The pages on signing, run as they are written.

use hookproof_domain::scheme::Scheme;
use hookproof_infrastructure::settings::Settings;

use crate::support::*;

fn page(name: &str) -> String {
    std::fs::read_to_string(workspace_root().join("docs").join(name)).unwrap()
}

fn blocks(name: &str, language: &str) -> Vec<String> {
    let page = page(name);
    let opening = format!("{language}\n");
    page.split("```").skip(1).step_by(2).filter_map(|block| Some(block.strip_prefix(&opening)?.into())).collect()
}

on_both_stores!(the_openssl_and_curl_example_is_accepted);

async fn the_openssl_and_curl_example_is_accepted(db: Database) {
    let server = Server::on(&db).await;
    let mut shell = server.command("sh");
    shell.args(["-ec", &blocks("signing.md", "sh")[0]]).env("HOOKPROOF_URL", format!("http://{}", server.address()));
    for status in ["accepted", "duplicate"] {
        assert_eq!(Process::spawn(&mut shell).wait().await.success().json_lines()[0]["status"], status);
    }
}

#[tokio::test]
async fn the_worked_example_verifies() {
    let installation = Installation::empty();
    let folder = binary().parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&path))).unwrap();
    let mut shell = installation.command("sh");
    let output = Process::spawn(shell.args(["-ec", &blocks("signing.md", "sh")[1]]).env("PATH", path)).wait().await;
    assert_eq!(output.success().text(), blocks("signing.md", "text")[0]);
}

#[test]
fn every_settings_example_loads() {
    let examples = [blocks("schemes.md", "toml"), blocks("custom-schemes.md", "toml")].concat();
    assert!(examples.len() >= 5);
    for example in examples {
        Settings::from_toml(&example).unwrap_or_else(|error| panic!("{example}\n{error}"));
    }
}

/// The cells after the name in a preset's row of the table under this heading.
fn row(heading: &str, name: &str) -> Option<Vec<String>> {
    let page = page("schemes.md");
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let row = section.lines().rfind(|line| line.starts_with(&format!("| `{name}` ")))?;
    Some(row.split('|').skip(2).map(|cell| cell.trim().into()).collect())
}

fn quoted(cell: &str) -> Vec<&str> {
    cell.split('`').skip(1).step_by(2).collect()
}

#[test]
fn the_tables_say_of_each_provider_what_the_schemes_command_says() {
    let without_kinds = |words: &str| words.replace("body field ", "").replace("header ", "");
    for name in Scheme::preset_names().skip(4) {
        let scheme = Scheme::preset(name).unwrap();
        let summary = scheme.summary();

        let signing = row("Presets", name).unwrap();
        assert_eq!(signing[1] == "yes", summary.checks_time, "{name}");
        assert_eq!(signing[2].parse().ok(), scheme.success_status(), "{name}");
        assert_eq!(quoted(&signing[3]), summary.keep_headers, "{name}");

        let retries = row("Retries", name).unwrap();
        assert_eq!(retries[1].replace('`', ""), without_kinds(&summary.identity), "{name}");
        assert_eq!(quoted(&retries[2]).pop(), summary.equal_bodies.map(Into::into), "{name}");

        assert_eq!(row("Batches", name).is_some(), summary.batch.is_some(), "{name}");

        let subject = row("Context", name).map(|cells| quoted(&cells[0]).join(" "));
        let fields_only = |words: String| {
            let joined = [", else ", " or ", " in "].iter().fold(words, |text, joint| text.replace(joint, " "));
            without_kinds(&joined).replace(" events", "")
        };
        assert_eq!(subject, summary.subject.map(fields_only), "{name}");
    }
}
