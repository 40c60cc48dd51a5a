//! `hookproof migrate`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use super::{Context, output};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  HOOKPROOF_DATABASE__URL=mysql://owner:password@db/hookproof hookproof migrate")]
pub struct Args {}

pub async fn run(context: &Context) -> anyhow::Result<ExitCode> {
    let database = context.settings.require_database()?.open()?;
    for warning in database.preflight(&context.settings.sources).await? {
        tracing::warn!("{warning}");
    }
    let migration = database.migrate_reporting(|progress| {
        if progress.is_reminder {
            // A reader that has left is no reason to stop half-way.
            _ = output::note(progress);
        }
    });
    let applied = migration.await?;
    database.close().await;
    match applied {
        0 => writeln!(io::stdout(), "The database is up to date.")?,
        1 => writeln!(io::stdout(), "Applied 1 migration.")?,
        _ => writeln!(io::stdout(), "Applied {applied} migrations.")?,
    }
    Ok(ExitCode::SUCCESS)
}
