//! Sources: the named senders that hookproof hears from.

use std::{collections::BTreeMap, sync::Arc};

use crate::{consumer::Consumer, name::name, scheme::Scheme};

/// One sender, and how its requests are checked and who gets its events.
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
    /// Who gets its events, in order of name. There is at least one.
    pub consumers: Vec<Consumer>,
}

/// Every configured source, by name.
#[derive(Debug, Clone, Default)]
pub struct Sources(Arc<BTreeMap<SourceName, Arc<Source>>>);

name!(SourceName, "source");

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
            consumers: vec![Consumer::default()],
        }
    }

    /// Its consumer of exactly this name.
    pub fn consumer(&self, name: &str) -> Option<&Consumer> {
        self.consumers.iter().find(|consumer| consumer.name.as_str() == name)
    }
}

impl Sources {
    /// The source of exactly this name.
    pub fn get(&self, name: &str) -> Option<&Arc<Source>> {
        self.0.get(name)
    }

    /// That source's consumer of this name.
    pub fn consumer(&self, source: &str, name: &str) -> Option<&Consumer> {
        self.get(source)?.consumer(name)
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
    /// Stands for every unknown source where they count as one. No real source can have this name.
    pub const UNKNOWN: &str = "(unknown)";
}
