//! How a failure ends the process.

use std::{
    error::Error,
    io::{self, Write},
    process::ExitCode,
};

use clap::builder::styling::AnsiColor;
use hookproof_infrastructure::{database::SetupError, settings::SettingsError};

const BAD_SETTINGS: u8 = 3;
const FAILED: u8 = 4;

/// Prints the error and picks the exit code. A reader that has seen enough and left, like `head`, is no failure.
pub fn report(error: &anyhow::Error) -> ExitCode {
    let io_error = error.chain().find_map(|cause| cause.downcast_ref::<io::Error>());
    if io_error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let style = AnsiColor::Red.on_default().bold();
    // With standard error closed, the code is all that can be said.
    let _ = writeln!(anstream::stderr(), "{style}error:{style:#} {}", describe(error));
    ExitCode::from(if error.chain().any(is_bad_setting) { BAD_SETTINGS } else { FAILED })
}

fn is_bad_setting(cause: &(dyn Error + 'static)) -> bool {
    match cause.downcast_ref() {
        Some(hookproof::Error::Database(cause)) => is_bad_setting(cause),
        Some(_) => true,
        None => cause.is::<SettingsError>() || matches!(cause.downcast_ref(), Some(SetupError::BodyLimit { .. })),
    }
}

/// Joins the causes, but for those that the message before them already holds.
fn describe(error: &anyhow::Error) -> String {
    error.chain().skip(1).map(ToString::to_string).fold(error.to_string(), |message, cause| {
        if message.contains(&cause) { message } else { format!("{message}: {cause}") }
    })
}
