//! The signed bytes of a request, as pieces: the body is never copied.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

use super::{
    found::{Value, pairs},
    reader::Reader,
};
use crate::scheme::{Part, UrlRules};

/// The most fields of a form that is signed field by field, since they are sorted before anything is verified.
const MAX_FORM_FIELDS: usize = 10_000;

/// The value of each part of a scheme's template. That of `{url}` is the query with its `?`.
pub(crate) struct Message<'a> {
    parts: Vec<(&'a Part, Value<'a>)>,
    rules: &'a UrlRules,
    /// The hex digest that the signed URL gives for the body.
    pub(crate) promised_body_digest: Option<Value<'a>>,
}

impl<'a> Message<'a> {
    pub(crate) fn read(reader: &'a Reader<'_>, timestamp: &[u8]) -> Result<Self, String> {
        let definition = &reader.scheme.definition;
        let request = reader.request;
        let rules = &definition.url;
        let promised_body_digest = rules.body_digest_parameter.as_ref().and_then(|parameter| {
            pairs(request.query().as_bytes()).find(|(name, _)| **name == *parameter.as_bytes()).map(|(_, value)| value)
        });
        let mut parts = Vec::with_capacity(definition.signed.parts().len());
        for part in definition.signed.parts() {
            let value: Value<'a> = match part {
                Part::Literal(text) => text.as_bytes().into(),
                Part::Timestamp => timestamp.to_vec().into(),
                Part::Body => request.body()[..].into(),
                Part::BodySha256 => hex::encode(request.body_sha256()).into_bytes().into(),
                Part::Method => request.method().as_bytes().into(),
                Part::Url if request.query().is_empty() => Value::default(),
                Part::Url => format!("?{}", decode_escapes(request.query(), &rules.decode)).into_bytes().into(),
                Part::Form if promised_body_digest.is_some() => Value::default(),
                Part::Form => sorted_form(request.body())?.into(),
                Part::Field { selector, optional: true } => reader.optional(selector)?.unwrap_or_default(),
                Part::Field { selector, optional: false } => reader.required(selector)?,
            };
            parts.push((part, value));
        }
        Ok(Self { parts, rules, promised_body_digest })
    }

    /// The spellings of the public URL that the sender may have signed: at least one, the configured one first.
    pub(crate) fn urls<'u>(&self, public_url: Option<&'u str>) -> Result<Vec<Cow<'u, str>>, String> {
        if !self.parts.iter().any(|(part, _)| **part == Part::Url) {
            return Ok(vec!["".into()]);
        }
        let url = public_url.ok_or("the scheme signs the URL, and the source has no `public-url`")?;
        let url = decode_escapes(url, &self.rules.decode);
        let other = self.rules.port_optional.then(|| with_port_toggled(&url)).flatten();
        Ok([url].into_iter().chain(other.map(Cow::Owned)).collect())
    }

    pub(crate) fn pieces<'m>(&'m self, url: &'m str) -> Vec<&'m [u8]> {
        let mut pieces = Vec::with_capacity(self.parts.len() + 1);
        for (part, value) in &self.parts {
            if matches!(part, Part::Url) {
                pieces.push(url.as_bytes());
            }
            pieces.push(value);
        }
        pieces
    }

    /// The SHA-256 of the signed bytes. The public URL is left out, so that moving a source repeats no event.
    pub(crate) fn digest(&self, with_time: bool) -> [u8; 32] {
        let values = self.parts.iter().filter(|(part, _)| with_time || **part != Part::Timestamp);
        values.fold(Sha256::new(), |hash, (_, value)| hash.chain_update(value)).finalize().into()
    }

    /// Whether the signed bytes go on with a `?` after the public URL, so that nothing shows where the query ends.
    pub(crate) fn has_open_query(&self) -> bool {
        let from_url = self.parts.iter().skip_while(|(part, _)| **part != Part::Url);
        from_url.flat_map(|(_, value)| value.first()).next() == Some(&b'?')
    }
}

fn sorted_form(body: &[u8]) -> Result<Vec<u8>, String> {
    let mut fields: Vec<_> = pairs(body).take(MAX_FORM_FIELDS + 1).collect();
    if fields.len() > MAX_FORM_FIELDS {
        return Err(format!("the form has more than {MAX_FORM_FIELDS} fields"));
    }
    fields.sort_unstable();
    fields.dedup();
    Ok(fields.into_iter().flat_map(|(name, value)| [name, value]).collect::<Vec<_>>().concat())
}

fn decode_escapes<'a>(text: &'a str, characters: &str) -> Cow<'a, str> {
    characters.chars().fold(text.into(), |text, character| {
        text.replace(&format!("%{:02X}", u32::from(character)), character.encode_utf8(&mut [0; 4])).into()
    })
}

/// The URL without its port or, if it has none, with the default one. Nothing else is normalised.
fn with_port_toggled(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://")?;
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    Some(match authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()) {
        Some((host, _)) => format!("{scheme}://{host}{path}"),
        None => format!("{scheme}://{authority}:{}{path}", if scheme == "https" { 443 } else { 80 }),
    })
}
