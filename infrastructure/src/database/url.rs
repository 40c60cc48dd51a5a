//! The database's address, read once for both MySQL drivers.

use std::{fmt, path::PathBuf};

use mysql_async::{ClientIdentity, OptsBuilder, SslOpts};
use percent_encoding::percent_decode_str;
use secrecy::{ExposeSecret, SecretString};
use sqlx::{
    ConnectOptions,
    mysql::{MySqlConnectOptions, MySqlSslMode},
};
use url::Url;

use self::InvalidDatabaseUrl::Form;

/// Where the database is. Neither `Display` nor `Debug` shows the password.
#[derive(Clone)]
pub enum DatabaseUrl {
    /// A MySQL server.
    MySql(Box<MySqlAddress>),
    /// An SQLite file.
    Sqlite(PathBuf),
}

/// A MySQL server, and how to log in to it.
#[derive(Clone)]
pub struct MySqlAddress {
    pub(super) options: MySqlConnectOptions,
    password: Option<SecretString>,
    ssl_ca: Option<PathBuf>,
    ssl_identity: Option<(PathBuf, PathBuf)>,
}

/// What is wrong with a database URL. It never quotes the URL, which may hold a password.
#[derive(Debug, thiserror::Error)]
pub enum InvalidDatabaseUrl {
    /// It has another form; the text says how to mend it.
    #[error("{0}")]
    Form(&'static str),
    /// It has a parameter that would be ignored.
    #[error("the parameter `{name}` is not known; {mend}")]
    Parameter {
        /// The parameter.
        name: String,
        /// What to do.
        mend: &'static str,
    },
}

const FORM: &str = "write mysql://user:password@host:3306/name or sqlite://path, and percent-encode any of \
                    @ : / ? # % in the password";
const MODES: &str = "ssl-mode is verify_identity, or without certificate checks required, preferred or disabled";
// The driver ignores a parameter that it does not know, so a mistyped `ssl-mode` would turn certificate checks off.
const PARAMETERS: [&str; 5] = ["ssl-mode", "ssl-ca", "ssl-cert", "ssl-key", "socket"];

impl DatabaseUrl {
    /// Reads `mysql://…` or `sqlite://path`.
    pub fn parse(text: &str) -> Result<Self, InvalidDatabaseUrl> {
        let text = text.trim();
        let (scheme, rest) = text.split_once(':').ok_or(Form(FORM))?;
        match scheme.to_ascii_lowercase().as_str() {
            "mysql" => Ok(Self::MySql(Box::new(MySqlAddress::parse(text)?))),
            "sqlite" => {
                let path = rest.strip_prefix("//").unwrap_or(rest);
                match path.strip_suffix("?mode=rwc").unwrap_or(path) {
                    "" | ":memory:" => Err(Form("name a file, as in sqlite://hookproof.db")),
                    path if let Some((_, query)) = path.split_once('?') => {
                        Err(unknown_parameter(query, &[], "remove the `?` and what follows it"))
                    }
                    path => Ok(Self::Sqlite(percent_decode_str(path).decode_utf8_lossy().into_owned().into())),
                }
            }
            _ => Err(Form(FORM)),
        }
    }
}

impl MySqlAddress {
    fn parse(text: &str) -> Result<Self, InvalidDatabaseUrl> {
        let url = Url::parse(text).map_err(|_| Form(FORM))?;
        // An `@` after the host means that part of the password was read as the host or the name.
        if url.fragment().is_some() || url.path().contains('@') || !url.has_host() {
            return Err(Form(FORM));
        }
        if url.query_pairs().any(|(name, _)| !PARAMETERS.contains(&&*name)) {
            let mend = "keep only the parameters ssl-mode, ssl-ca, ssl-cert, ssl-key and socket";
            return Err(unknown_parameter(url.query().unwrap_or_default(), &PARAMETERS, mend));
        }
        let parameter = |name| url.query_pairs().find(|(own, _)| own == name).map(|(_, value)| value.into_owned());
        let path = |name| parameter(name).map(PathBuf::from);
        let mode = match parameter("ssl-mode") {
            Some(mode) => match mode.replace('-', "_").parse() {
                // The driver trusts the public authorities beside `ssl-ca`, so without the name check anyone's
                // certificate would pass.
                Ok(MySqlSslMode::VerifyCa) | Err(_) => return Err(Form(MODES)),
                Ok(mode) => mode,
            },
            // Whoever names a certificate authority expects it to be used.
            None if path("ssl-ca").is_some() => MySqlSslMode::VerifyIdentity,
            None => MySqlSslMode::Preferred,
        };
        let mut without_mode = url.clone();
        without_mode.query_pairs_mut().clear().extend_pairs(url.query_pairs().filter(|(name, _)| name != "ssl-mode"));
        let options = MySqlConnectOptions::from_url(&without_mode).map_err(|_| Form(FORM))?;
        if options.get_database().is_none() {
            return Err(Form("end it with the database's name, as in mysql://user:password@host/name"));
        }
        if path("ssl-cert").is_some() != path("ssl-key").is_some() {
            return Err(Form("give both ssl-cert and ssl-key, or neither"));
        }
        Ok(Self {
            options: options.ssl_mode(mode).disable_statement_logging(),
            password: url.password().map(|text| percent_decode_str(text).decode_utf8_lossy().into_owned().into()),
            ssl_ca: path("ssl-ca"),
            ssl_identity: path("ssl-cert").zip(path("ssl-key")),
        })
    }

    /// The certificate and key files that it names.
    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.ssl_ca.iter().chain(self.ssl_identity.iter().flat_map(|(chain, key)| [chain, key]))
    }

    /// The same address for mysql_async, which takes other parameters than sqlx.
    pub(super) fn session_options(&self) -> OptsBuilder {
        let options = &self.options;
        let mode = options.get_ssl_mode();
        if !matches!(mode, MySqlSslMode::Disabled) {
            // The driver asks rustls for the process's provider. If none is installed, rustls installs this one itself,
            // or panics where a host's crates have compiled in a second.
            #[expect(deprecated, reason = "ring is the provider that the database drivers are built with")]
            let _already_installed = rustls::crypto::ring::default_provider().install_default();
        }
        let identity = self.ssl_identity.clone().map(|(chain, key)| ClientIdentity::new(chain.into(), key.into()));
        let tls = SslOpts::default()
            .with_root_certs(self.ssl_ca.iter().map(|path| path.clone().into()).collect())
            .with_client_identity(identity)
            .with_danger_accept_invalid_certs(matches!(mode, MySqlSslMode::Preferred | MySqlSslMode::Required))
            .with_danger_skip_domain_validation(!matches!(mode, MySqlSslMode::VerifyIdentity));
        let socket = options.get_socket().map(|path| path.to_string_lossy().into_owned());
        OptsBuilder::default()
            .ip_or_hostname(options.get_host().trim_matches(['[', ']']))
            .tcp_port(options.get_port())
            .user(Some(options.get_username()))
            .pass(self.password.as_ref().map(ExposeSecret::expose_secret))
            .db_name(options.get_database())
            .ssl_opts((socket.is_none() && !matches!(mode, MySqlSslMode::Disabled)).then_some(tls))
            .socket(socket)
            // Otherwise it reconnects through the socket path that the server reports, past any router.
            .prefer_socket(false)
    }
}

/// Names the first parameter that is not known, unless it may be part of a password.
fn unknown_parameter(query: &str, known: &[&str], mend: &'static str) -> InvalidDatabaseUrl {
    // A `?` in the password starts the query early, so the `@` that ends the password lies within it.
    if query.contains('@') {
        return Form(FORM);
    }
    let is_known = |pair: &&str| known.contains(&pair.split('=').next().unwrap_or_default());
    let is_word = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    match query.split('&').find(|pair| !is_known(pair)).and_then(|pair| pair.split_once('=')) {
        Some((name, _)) if is_word(name) => InvalidDatabaseUrl::Parameter { name: name.to_owned(), mend },
        _ => Form(mend),
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => write!(formatter, "sqlite://{}", path.display()),
            Self::MySql(address) => {
                let options = &address.options;
                let name = options.get_database().unwrap_or_default();
                write!(
                    formatter,
                    "mysql://{}@{}:{}/{name}",
                    options.get_username(),
                    options.get_host(),
                    options.get_port()
                )
            }
        }
    }
}

impl fmt::Debug for DatabaseUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_password_is_in_no_description_and_no_error() {
        let url = DatabaseUrl::parse("MySQL://app:s3cr%40t@db.test/hooks?ssl-mode=VERIFY-IDENTITY").unwrap();
        assert_eq!(format!("{url} {url:?}"), "mysql://app@db.test:3306/hooks mysql://app@db.test:3306/hooks");
        for bad in ["mysql://app:12/s3cr@db/x", "mysql://app:s3cr#t@db/x", "mysql://a:1?s3cr@db/x", "pg://a:s3cr@b/c"] {
            assert!(!DatabaseUrl::parse(bad).unwrap_err().to_string().contains("s3cr"), "{bad}");
        }
    }

    #[test]
    fn an_unknown_parameter_is_named_unless_it_may_be_part_of_a_password() {
        let refusal = |url| DatabaseUrl::parse(url).unwrap_err().to_string();
        assert!(refusal("mysql://app:s3cr@db/x?ssl-mode=required&timezone=UTC").contains("`timezone`"));
        assert!(refusal("sqlite://a.db?cache=shared").contains("`cache`"));
        for url in [
            "mysql://app:1?s3cr=t@db/x",
            "mysql://db/x?password=a&s3cr=t",
            "mysql://db/x?s3cr",
            "mysql://a:p@b?s3cr=t@db/x",
        ] {
            assert!(!refusal(url).contains("s3cr"), "{url}");
        }
    }

    #[test]
    fn certificate_checks_are_never_dropped_silently() {
        assert!(DatabaseUrl::parse("mysql://app@db/hooks?ssl-mode=verify_ca").is_err());
        assert!(DatabaseUrl::parse("mysql://app@db/hooks?ssl_mode=verify_identity").is_err());
        let Ok(DatabaseUrl::MySql(address)) = DatabaseUrl::parse("mysql://app@db/hooks?ssl-ca=ca.pem") else {
            panic!("a MySQL URL was refused");
        };
        assert!(matches!(address.options.get_ssl_mode(), MySqlSslMode::VerifyIdentity));
    }

    #[test]
    fn sqlite_needs_a_file() {
        assert_eq!(DatabaseUrl::parse("sqlite:///var/a.db?mode=rwc").unwrap().to_string(), "sqlite:///var/a.db");
        assert!(DatabaseUrl::parse("sqlite::memory:").is_err());
    }
}
