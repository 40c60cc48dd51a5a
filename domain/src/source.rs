//! Sources: the named senders that hookproof hears from.

use std::{borrow::Borrow, collections::BTreeMap, fmt, str::FromStr, sync::Arc};

use serde::Serialize;

use crate::{retry::RetryPolicy, scheme::Scheme};

/// One sender, and how its requests are checked and its events retried.
#[derive(Debug, Clone)]
pub struct Source {
    /// The last segment of `/webhooks/{source}`.
    pub name: SourceName,
    /// How the sender signs.
    pub scheme: Arc<Scheme>,
    /// The largest body that is read.
    pub max_body_bytes: usize,
    /// The URL that the sender calls, without a query, for schemes that sign it.
    pub public_url: Option<String>,
    /// The schema versions that are accepted; any, if `None`.
    pub schema_versions: Option<Vec<String>>,
    /// Whether requests that fail the signature check are kept for `explain` and `recover`.
    pub keep_rejections: bool,
    /// When failed events are tried again.
    pub retry: RetryPolicy,
}

/// Every configured source, by name.
#[derive(Debug, Clone, Default)]
pub struct Sources(Arc<BTreeMap<SourceName, Arc<Source>>>);

/// A source's name: 1 to 64 ASCII letters, digits, `-` or `_`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct SourceName(Arc<str>);

/// Text that is not a [`SourceName`].
#[derive(Debug, thiserror::Error)]
#[error("a source's name is 1 to 64 ASCII letters, digits, `-` or `_`")]
pub struct InvalidSourceName;

impl Source {
    /// The body limit of a source whose settings and scheme give none.
    pub const DEFAULT_MAX_BODY_BYTES: usize = 10 << 20;

    /// A source with every default.
    pub fn new(name: SourceName, scheme: Arc<Scheme>) -> Self {
        Self {
            name,
            max_body_bytes: scheme.max_body_bytes().unwrap_or(Self::DEFAULT_MAX_BODY_BYTES),
            scheme,
            public_url: None,
            schema_versions: None,
            keep_rejections: true,
            retry: RetryPolicy::default(),
        }
    }
}

impl Sources {
    /// The source of exactly this name.
    pub fn get(&self, name: &str) -> Option<&Arc<Source>> {
        self.0.get(name)
    }

    /// Every source, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.0.values()
    }
}

impl FromIterator<Source> for Sources {
    fn from_iter<I: IntoIterator<Item = Source>>(sources: I) -> Self {
        Self(Arc::new(sources.into_iter().map(|source| (source.name.clone(), Arc::new(source))).collect()))
    }
}

impl SourceName {
    /// The longest name.
    pub const MAX_BYTES: usize = 64;
    /// Stands for every unknown source where they count as one. No real source can have this name.
    pub const UNKNOWN: &str = "(unknown)";

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for SourceName {
    type Err = InvalidSourceName;

    fn from_str(text: &str) -> Result<Self, InvalidSourceName> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        let valid = (1..=Self::MAX_BYTES).contains(&text.len()) && text.bytes().all(allowed);
        valid.then(|| Self(text.into())).ok_or(InvalidSourceName)
    }
}

impl Borrow<str> for SourceName {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for SourceName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
