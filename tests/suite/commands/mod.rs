//! The binary as an operator meets it: `serve`, `check` and `migrate`, and the files in `config/`.

mod check;
mod deployment;
mod first_run;
mod locks;
mod serve;
mod tls;
mod unfit;
mod usage;

use crate::support::Output;

/// Asserts the exit code, and that standard error holds each of `parts`.
#[track_caller]
fn assert_refused(output: &Output, code: i32, parts: &[&str]) {
    assert!(output.status.code() == Some(code) && parts.iter().all(|part| output.stderr.contains(part)), "{output:?}");
}
