//! A scheme in words, derived from its definition so that it cannot drift from what the verifier does.

use serde::Serialize;

use super::{DigestRule, Part, Scheme};
use crate::event::UnsignedPart;

/// What a scheme signs, and what follows for retries.
#[derive(Debug, Clone, Serialize)]
pub struct SchemeSummary {
    /// The scheme's name.
    pub name: String,
    /// Its algorithms.
    pub algorithm: String,
    /// Where the signature is.
    pub signature: String,
    /// The template of the signed bytes.
    pub signs: String,
    /// Whether it has a step 2.
    pub checks_time: bool,
    /// What makes two requests one event.
    pub identity: String,
    /// Where a retry may repeat an event, or equal bodies merge.
    pub retries: String,
    /// What the signature does not cover.
    pub unsigned: Vec<UnsignedPart>,
}

impl Scheme {
    /// The scheme in words.
    pub fn summary(&self) -> SchemeSummary {
        let definition = &self.definition;
        let is_timed = definition.signed.has(&Part::Timestamp);
        let (digest, effect) = if self.digests_body() && !self.boundaries.ambiguous {
            let with_type = if self.unsigned.contains(&UnsignedPart::Type) { "body and type" } else { "body" };
            (with_type, "equal bodies merge; a retry with a changed body repeats")
        } else if is_timed && !(self.boundaries.ambiguous && self.digest_omits_time()) {
            ("signed bytes", "a re-signed retry repeats")
        } else {
            let digest = if is_timed { "signed bytes without the time" } else { "signed bytes" };
            (digest, "equal requests merge; a changed retry repeats")
        };
        let (identity, retries) = match definition.id.as_ref().filter(|_| !self.boundaries.ambiguous) {
            None => (digest.to_owned(), effect.to_owned()),
            Some(id) if definition.unsigned_body => (id.to_string(), "a retry with a new token repeats".into()),
            Some(id) if self.always_has_id() => (id.to_string(), "retries merge".into()),
            Some(id) => (format!("{id}, else {digest}"), format!("retries merge; without an id, {effect}")),
        };
        let algorithms: Vec<_> = self.signature_methods.iter().map(|method| method.algorithm.to_string()).collect();
        SchemeSummary {
            name: self.name.clone(),
            algorithm: algorithms.join(" or "),
            signature: definition.signature.from.to_string(),
            signs: definition.signed.to_string(),
            checks_time: self.checks_time(),
            identity,
            retries,
            unsigned: self.unsigned.clone(),
        }
    }

    /// Whether an event without an id is known by its body alone.
    pub(crate) fn digests_body(&self) -> bool {
        self.definition.digest == DigestRule::Body || self.definition.signed.parts() == [Part::Body]
    }

    /// Whether the digest that stands in for an id or body with unsure boundaries leaves the time out, as they would.
    pub(crate) fn digest_omits_time(&self) -> bool {
        self.boundaries.time_at_edge && (self.definition.id.is_some() || self.digests_body())
    }

    fn always_has_id(&self) -> bool {
        let definition = &self.definition;
        let is_required = |field: &super::Selector| {
            definition.id.as_ref().is_some_and(|id| field.places().iter().all(|place| id.places().contains(place)))
        };
        definition.payload.require_id
            || definition.payload.id_equals.is_some()
            || definition.required_fields().any(is_required)
    }
}
