//! The keys that a running service cannot change.

use secrecy::ExposeSecret;

use super::Settings;

impl Settings {
    /// The keys that differ from those which the service `started` with, and that only a restart applies.
    pub fn needing_restart(&self, started: &Self) -> Vec<&'static str> {
        let [url, started_url] = [self, started].map(|it| it.database.as_ref().map(|it| it.url.expose_secret()));
        let databases = self.database.as_ref().zip(started.database.as_ref());
        let admins = self.admin.as_ref().zip(started.admin.as_ref());
        let keys = [
            ("database.url", url != started_url),
            (
                "database.max-connections",
                databases.is_some_and(|(new, old)| new.max_connections != old.max_connections),
            ),
            ("server.listen", self.server.listen != started.server.listen),
            ("server.keep-alive-seconds", self.server.keep_alive != started.server.keep_alive),
            ("admin.listen", admins.is_some_and(|(new, old)| new.listen != old.listen)),
            // Without a token the listener was never opened.
            ("admin.token", self.admin.is_some() && started.admin.is_none()),
            ("log.level", self.log.level != started.log.level),
            ("log.format", self.log.format != started.log.format),
        ];
        keys.into_iter().filter_map(|(key, differs)| differs.then_some(key)).collect()
    }
}
