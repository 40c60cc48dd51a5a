//! Help, completions, exit codes and pipes.

use std::process::Stdio;

use super::assert_refused;
use crate::support::{Database, Installation, binary};

#[tokio::test]
async fn help_and_version_need_no_settings() {
    let broken = Installation::empty().settings("not TOML");
    let help = broken.run(&["--help"]).await.success().text();
    assert!(
        help.contains("hookproof serve --init") && help.contains("Exit codes:") && !help.contains('\x1b'),
        "{help}"
    );
    let version = broken.run(&["--version"]).await.success().text();
    assert_eq!(version, format!("hookproof {}\n", env!("CARGO_PKG_VERSION")));
}

#[tokio::test]
async fn every_command_shows_an_example_in_its_help() {
    let here = Installation::empty();
    let help = here.run(&["--help"]).await.success().text();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed.filter_map(|line| line[2..].split(' ').next()).collect();
    assert!(commands.contains(&"serve"), "{help}");
    for command in commands.into_iter().filter(|command| !matches!(*command, "" | "help")) {
        assert!(here.run(&[command, "--help"]).await.success().text().contains("Examples:"), "{command}");
    }
}

#[tokio::test]
async fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Installation::empty().run(&["completions", shell]).await.success().text();
        assert!(script.contains("migrate") && script.contains("init"), "{shell}");
    }
}

#[tokio::test]
async fn each_kind_of_failure_has_its_exit_code_and_no_colour_off_a_terminal() {
    let here = Installation::empty();
    assert_refused(&here.run(&["serv"]).await, 2, &["serve"]);
    let refused = here.run(&["migrate"]).await;
    assert_refused(&refused, 3, &["error: database.url: is not set"]);
    assert!(refused.stdout.is_empty() && !refused.stderr.contains('\x1b'));
    assert_refused(&Installation::new(&Database::sqlite()).run(&["cleanup"]).await, 4, &["hookproof migrate"]);
}

#[tokio::test]
async fn config_is_taken_before_or_after_the_command() {
    let here = Installation::empty().settings("not TOML");
    here.write("other.toml", "database.url = 'sqlite://a.db'");
    assert_eq!(here.run(&["--config", "other.toml", "migrate"]).await.success().text(), "Applied 2 migrations.\n");
    assert_eq!(
        here.run(&["migrate", "--config", "other.toml"]).await.success().text(),
        "The database is up to date.\n"
    );
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let here = Installation::new(&Database::sqlite());
    for arguments in [&["migrate"][..], &["check"], &["cleanup"], &["completions", "bash"], &["--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = here.command(binary());
        let output = command.args(arguments).env("HOOKPROOF_LOG__LEVEL", "warn").stdout(writer).stdin(Stdio::null());
        let output = output.output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments:?}: {output:?}");
    }
}
