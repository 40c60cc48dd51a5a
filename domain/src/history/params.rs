//! Filters as people write them. Commands, the API and the console all read them here, so all give one message.

use std::fmt::Display;

use crate::{clock::Timestamp, text};

/// A value that can be read from named texts.
pub trait FromParams: Sized {
    /// Takes the names that it knows out of `params`.
    fn take(params: &mut Params) -> Result<Self, BadFilter>;
}

/// Named texts that have not been read yet.
#[derive(Debug)]
pub struct Params {
    pairs: Vec<(String, String)>,
    known: Vec<&'static str>,
    now: Timestamp,
}

/// A filter that cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{name}: {problem}")]
pub struct BadFilter {
    /// The filter's name.
    pub name: String,
    /// What is wrong with it, and what is accepted.
    pub problem: String,
}

/// The most characters of a bad value that a message repeats.
const QUOTED_CHARACTERS: usize = 60;

impl Params {
    /// Reads a `T`. A name that it does not know is an error, since ignoring it would select too much.
    pub fn parse<T: FromParams>(
        pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
        now: Timestamp,
    ) -> Result<T, BadFilter> {
        let pairs = pairs.into_iter().map(|(name, value)| (name.as_ref().replace('-', "_"), value.as_ref().into()));
        let mut params = Self { pairs: pairs.collect(), known: Vec::new(), now };
        let value = T::take(&mut params);
        match params.pairs.first() {
            Some((name, _)) if value.is_ok() => {
                Err(BadFilter::new(&shown(name), format!("no such filter; use {}", one_of(&params.known))))
            }
            _ => value,
        }
    }

    /// The time that relative times count back from.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// The value of a name that may be given once, as it was written.
    pub fn text(&mut self, name: &'static str) -> Result<Option<String>, BadFilter> {
        let mut values = self.values(name)?;
        if values.len() > 1 { Err(BadFilter::new(name, "given more than once")) } else { Ok(values.pop()) }
    }

    /// The same in the form in which a sender's text of at most `limit` bytes is stored.
    pub fn label(&mut self, name: &'static str, limit: usize) -> Result<Option<String>, BadFilter> {
        Ok(self.text(name)?.map(|value| text::bounded(&value, limit)))
    }

    /// The value of a name that may be given once, read by `read`. `accepted` completes "use …".
    pub fn one<T>(
        &mut self,
        name: &'static str,
        accepted: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, BadFilter> {
        let read = |value: String| read(value.trim()).ok_or_else(|| BadFilter::value(name, &value, accepted));
        self.text(name)?.map(read).transpose()
    }

    /// The distinct values of a name that may repeat or hold a list with commas, in order.
    pub fn list<T: Ord, Read: IntoIterator<Item = T>>(
        &mut self,
        name: &'static str,
        accepted: &str,
        read: impl Fn(&str) -> Option<Read>,
    ) -> Result<Vec<T>, BadFilter> {
        let mut items = Vec::new();
        for item in self.values(name)?.iter().flat_map(|value| value.split(',')) {
            items.extend(read(item.trim()).ok_or_else(|| BadFilter::value(name, item, accepted))?);
        }
        items.sort_unstable();
        items.dedup();
        Ok(items)
    }

    /// An empty value is refused: it is most often an unset shell variable, and must not widen an erasure.
    fn values(&mut self, name: &'static str) -> Result<Vec<String>, BadFilter> {
        self.known.push(name);
        let values: Vec<_> = self.pairs.extract_if(.., |(own, _)| own == name).map(|(_, value)| value).collect();
        if values.iter().any(String::is_empty) {
            return Err(BadFilter::new(name, "the value is empty; give one, or leave the filter out"));
        }
        Ok(values)
    }
}

impl BadFilter {
    /// An error about the filter of this name.
    pub fn new(name: &str, problem: impl Into<String>) -> Self {
        Self { name: name.into(), problem: problem.into() }
    }

    /// The filter cannot have this value. `accepted` completes "use …".
    pub fn value(name: &str, value: &str, accepted: &str) -> Self {
        Self::new(name, format!("`{}` is not accepted; use {accepted}", shown(value)))
    }
}

impl<First: FromParams, Second: FromParams> FromParams for (First, Second) {
    fn take(params: &mut Params) -> Result<Self, BadFilter> {
        Ok((First::take(params)?, Second::take(params)?))
    }
}

/// The choices as "a, b or c".
pub(super) fn one_of(choices: impl IntoIterator<Item = impl Display>) -> String {
    let choices: Vec<_> = choices.into_iter().map(|choice| choice.to_string()).collect();
    match choices.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => choices.concat(),
    }
}

fn shown(value: &str) -> String {
    value.chars().take(QUOTED_CHARACTERS).flat_map(char::escape_debug).collect()
}
