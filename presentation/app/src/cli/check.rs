//! `hookproof check`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use hookproof_domain::clock::{Clock, SystemClock};
use hookproof_infrastructure::{
    database::{DatabaseUrl, SetupError},
    gateway::{LiveSecret, SettingsSecretGateway},
    settings::{Settings, SettingsError},
};

use secrecy::ExposeSecret;

use super::Context;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  hookproof check --config /etc/hookproof/hookproof.toml")]
pub struct Args {}

/// Shorter than this, a token can be guessed.
const SHORT_TOKEN_BYTES: usize = 16;

pub async fn run(context: &Context) -> anyhow::Result<ExitCode> {
    let settings = &context.settings;
    let mut warnings = check_secrets(settings)?;
    let (database, database_warnings) = check_database(settings).await?;
    warnings.extend(database_warnings);

    let file = settings.file.as_ref().map_or_else(|| "no file, variables only".into(), |file| file.to_string_lossy());
    let admin = settings.admin.as_ref().map_or_else(|| "off (no token)".to_owned(), |admin| admin.listen.to_string());
    let mut lines = vec![
        format!("settings  {file}"),
        format!("database  {database}"),
        format!("intake    {}", settings.server.listen),
        format!("admin     {admin}"),
        format!("cleanup   {}", settings.cleanup.schedule),
    ];
    for source in settings.sources.iter() {
        let ids: Vec<_> = settings.secrets.get(&source.name).into_iter().flatten().map(|each| &*each.id).collect();
        let forward = settings.forwards.get(&source.name).map(|forward| forward.url.origin().ascii_serialization());
        let forward = forward.map(|origin| format!(", forwarded to {origin}")).unwrap_or_default();
        lines.push(format!(
            "source    {}: scheme {}, keyed by {}{forward}",
            source.name,
            source.scheme.name(),
            ids.join(" and ")
        ));
    }
    lines.extend(warnings.iter().map(|warning| format!("warning   {warning}")));
    writeln!(io::stdout(), "{}\nok", lines.join("\n"))?;
    Ok(ExitCode::SUCCESS)
}

/// Reads every secret, and returns a warning for each that works but should not be left as it is.
pub fn check_secrets(settings: &Settings) -> Result<Vec<String>, SettingsError> {
    SettingsSecretGateway::new(settings)?;
    for forward in settings.forwards.values() {
        LiveSecret::forward_secret(&forward.secret)?;
    }
    let mut warnings = Vec::new();
    if let Some(admin) = &settings.admin {
        let token = LiveSecret::admin_token(&admin.token)?.current();
        if token.text().expose_secret().len() < SHORT_TOKEN_BYTES {
            warnings.push("admin.token is short enough to guess; make one with `openssl rand -hex 32`".to_owned());
        }
    }
    let now = SystemClock.now();
    for (source, secrets) in &settings.secrets {
        if secrets.iter().all(|secret| secret.not_after.is_some_and(|end| end < now)) {
            warnings
                .push(format!("sources.{source}.secrets are all past their not-after, so every request is refused"));
        }
    }
    Ok(warnings)
}

/// The database's address and state, and the warnings about its server.
async fn check_database(settings: &Settings) -> anyhow::Result<(String, Vec<String>)> {
    let url = settings.require_database()?.parse_url()?;
    if let DatabaseUrl::Sqlite(path) = &url
        && let Some(folder) = path.parent().filter(|folder| *folder != "" && !folder.is_dir())
    {
        Err(SettingsError::new("database.url", format!("the folder {} does not exist; create it", folder.display())))?;
    }
    let database = settings.require_database()?.open()?;
    let state = match database.require_schema().await {
        Ok(()) => "up to date",
        Err(SetupError::NotMigrated) => "to be migrated by `serve` or `migrate`",
        Err(error) => return Err(error.into()),
    };
    let warnings = database.preflight(&settings.sources).await?;
    database.close().await;
    Ok((format!("{url}, {state}"), warnings))
}
