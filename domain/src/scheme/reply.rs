//! What a sender is answered for an event, where it cannot take the usual JSON.

use serde::Deserialize;

use super::{SchemeDefinition, SchemeError, safety::demand};

/// A fixed answer to new events and duplicates alike.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Reply {
    /// The body's media type. An empty body needs none.
    pub content_type: Option<String>,
    /// The body.
    pub body: String,
}

pub(super) fn check(definition: &SchemeDefinition) -> Result<(), SchemeError> {
    demand!(
        definition.success_status.is_none_or(is_success),
        "`success-status` must be from 200 to 299, or the sender takes a stored event for a failure"
    );
    let Some(reply) = &definition.reply else { return Ok(()) };
    let is_media_type = |text: &str| text.contains('/') && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    demand!(
        reply.content_type.as_deref().map_or(reply.body.is_empty(), is_media_type),
        "`reply` needs a `content-type` such as \"text/xml\""
    );
    demand!(
        reply.body.is_empty() || !matches!(definition.success_status, Some(204 | 205)),
        "an answer of this `success-status` has no body; empty `reply.body`, or set `success-status = 200`"
    );
    Ok(())
}

pub(super) fn is_success(status: u16) -> bool {
    (200..300).contains(&status)
}
