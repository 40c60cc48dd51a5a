//! `[log]`.

use tracing::level_filters::LevelFilter;

use super::{
    SettingsError,
    node::{Node, Section},
};

/// What is logged, and how.
#[derive(Debug, Clone, Copy)]
pub struct LogSettings {
    /// The most verbose level that is written.
    pub level: LevelFilter,
    /// The form of a line; if `None`, text on a terminal and JSON elsewhere.
    pub format: Option<LogFormat>,
    /// Whether logs hold a digest in place of a sender's event id.
    pub hash_event_ids: bool,
}

/// The form of a log line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LogFormat {
    /// One JSON object.
    Json,
    /// Text for people.
    Text,
}

impl LogSettings {
    pub(super) fn read(root: &Section) -> Result<Self, SettingsError> {
        let levels = [
            ("off", LevelFilter::OFF),
            ("error", LevelFilter::ERROR),
            ("warn", LevelFilter::WARN),
            ("info", LevelFilter::INFO),
            ("debug", LevelFilter::DEBUG),
            ("trace", LevelFilter::TRACE),
        ];
        let formats = [("json", LogFormat::Json), ("text", LogFormat::Text)];
        let section = root.section("log", &["level", "format", "hash-event-ids"])?;
        Ok(Self {
            level: section.optional("level", |node| node.choice(&levels))?.unwrap_or(LevelFilter::INFO),
            format: section.optional("format", |node| node.choice(&formats))?,
            hash_event_ids: section.optional("hash-event-ids", Node::flag)?.unwrap_or(false),
        })
    }
}
