//! `[database]`.

use std::path::PathBuf;

use secrecy::{ExposeSecret, SecretString};

use super::{SettingsError, layers::Layers, node::Section};
use crate::database::{Database, DatabaseUrl};

/// Where everything is stored.
#[derive(Debug, Clone)]
pub struct DatabaseSettings {
    /// A `mysql://` or `sqlite://` URL, which may hold a password.
    pub url: SecretString,
    /// The most connections that one instance opens.
    pub max_connections: u32,
}

impl DatabaseSettings {
    /// The URL, read.
    pub fn parse_url(&self) -> Result<DatabaseUrl, SettingsError> {
        DatabaseUrl::parse(self.url.expose_secret())
            .map_err(|error| SettingsError::new("database.url", error.to_string()))
    }

    /// A handle that connects when first used. Call it inside a Tokio runtime.
    pub fn open(&self) -> Result<Database, SettingsError> {
        Ok(Database::open(self.parse_url()?, self.max_connections))
    }

    pub(super) fn read(root: &Section, layers: &Layers) -> Result<Option<Self>, SettingsError> {
        let section = root.section("database", &["url", "max-connections"])?;
        // Intake has five, and everything else needs one.
        let max_connections = section.optional("max-connections", |node| node.whole(6..=1000))?.unwrap_or(16);
        section.optional("url", |node| Ok(Self { url: anchored(node.text()?, layers).into(), max_connections }))
    }
}

/// The URL, with a relative SQLite path taken from the folder of the settings file.
fn anchored(url: &str, layers: &Layers) -> String {
    let Some((scheme, rest)) = url.split_once(':') else { return url.to_owned() };
    let folder = PathBuf::from(layers.resolve("").to_string_lossy().replace('%', "%25").replace('?', "%3F"));
    match rest.strip_prefix("//").unwrap_or(rest) {
        path if !scheme.eq_ignore_ascii_case("sqlite") || matches!(path, "" | ":memory:") => url.to_owned(),
        path => format!("sqlite://{}", folder.join(path).display()),
    }
}
