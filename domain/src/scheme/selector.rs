//! Selectors: where in a request a value is found.

use std::{fmt, str::FromStr};

use serde::Deserialize;

use super::SchemeError;

/// One place in a request, or several divided by `|`, of which the first that holds a value counts.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Selector(Vec<Place>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Place {
    Header(HeaderName),
    /// The item of the signature's value that has this prefix.
    Item(String),
    /// A path through the JSON body's objects.
    Body(Vec<String>),
    Form(String),
    Query(String),
}

/// A header's name as it was written, equal to its other spellings.
#[derive(Debug, Clone, Eq)]
pub(crate) struct HeaderName(String);

impl Selector {
    pub(crate) fn places(&self) -> &[Place] {
        &self.0
    }

    pub(crate) fn headers(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|place| match place {
            Place::Header(name) => Some(name.as_str()),
            _ => None,
        })
    }

    pub(crate) fn body_paths(&self) -> impl Iterator<Item = &[String]> {
        self.0.iter().filter_map(|place| match place {
            Place::Body(path) => Some(path.as_slice()),
            _ => None,
        })
    }

    pub(crate) fn is_in_headers(&self) -> bool {
        self.0.iter().all(|place| matches!(place, Place::Header(_)))
    }
}

impl HeaderName {
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl PartialEq for HeaderName {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl FromStr for Selector {
    type Err = SchemeError;

    fn from_str(text: &str) -> Result<Self, SchemeError> {
        let places = text.split('|').map(|place| parse_place(place.trim())).collect::<Option<_>>();
        places.map(Self).ok_or_else(|| {
            SchemeError(format!(
                "{text:?} is not a field; write header:NAME, body:PATH.TO.FIELD, item:PREFIX, form:NAME or query:NAME"
            ))
        })
    }
}

impl TryFrom<String> for Selector {
    type Error = SchemeError;

    fn try_from(text: String) -> Result<Self, SchemeError> {
        text.parse()
    }
}

fn parse_place(text: &str) -> Option<Place> {
    let (kind, name) = text.split_once(':')?;
    let name = Some(name.trim()).filter(|name| !name.is_empty())?;
    let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`~".contains(&byte);
    match kind.trim().to_ascii_lowercase().as_str() {
        "header" if name.bytes().all(is_token) => Some(Place::Header(HeaderName(name.into()))),
        "body" if name.split('.').all(|key| !key.is_empty()) => {
            Some(Place::Body(name.split('.').map(String::from).collect()))
        }
        "item" => Some(Place::Item(name.into())),
        "form" => Some(Place::Form(name.into())),
        "query" => Some(Place::Query(name.into())),
        _ => None,
    }
}

/// The field in words, as a receipt's detail names it.
impl fmt::Display for Selector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, place) in self.0.iter().enumerate() {
            write!(formatter, "{}{place}", if index == 0 { "" } else { " or " })?;
        }
        Ok(())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Header(name) => write!(formatter, "header {}", name.as_str()),
            Self::Item(prefix) => write!(formatter, "signature item `{prefix}`"),
            Self::Body(path) => write!(formatter, "body field {}", path.join(".")),
            Self::Form(name) => write!(formatter, "form field {name}"),
            Self::Query(name) => write!(formatter, "query parameter {name}"),
        }
    }
}
