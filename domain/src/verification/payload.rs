//! What follows a good signature: the scheme's payload rules, and the event that the request brings.

use chrono::{DateTime, Datelike, SubsecRound};

use super::{
    EventSummary, Facts, PayloadFault, Verdict, VerifiedWebhook, facts, identity, reader::Reader,
    well_formed::WellFormed,
};
use crate::{
    clock::Timestamp,
    content::Content,
    nonce::Nonce,
    scheme::{KEPT_CONTEXT_BYTES, Selector},
    source::Source,
    text,
};

/// The verdict on a well-signed request that is not a handshake. It completes the facts with an id and a note.
pub(crate) fn judge(source: &Source, reader: &Reader<'_>, claim: &WellFormed<'_>, facts: &mut Facts) -> Verdict {
    if let Err((fault, detail)) = check_rules(source, reader) {
        return Verdict::InvalidPayload(fault, detail);
    }
    let known = identity::identify(&source.name, reader, &claim.message);
    if let Some(digest) = known.stand_in {
        facts.event_id = Some(format!("sha256:{}", hex::encode(digest)));
    }
    let (content, omission) = content(reader, facts);
    let note = known.note.into_iter().chain(omission).reduce(|first, second| format!("{first}; {second}"));
    facts.note = note.map(|note| text::bounded(&note, text::MESSAGE_BYTES));

    let summary = EventSummary {
        event_id: facts.event_id.clone().unwrap_or_default(),
        event_type: facts.event_type.clone(),
        subject: facts::subject(reader),
        occurred_at: reader.scheme.definition.occurred_at.as_ref().and_then(|field| occurred_at(&reader.value(field)?)),
        trace_id: facts.trace_id.clone(),
        unsigned: known.unsigned,
    };
    Verdict::Verified(Box::new(VerifiedWebhook {
        source: source.name.clone(),
        nonce: claim.nonce.as_ref().and_then(|nonce| Nonce::new(source.name.clone(), nonce)),
        identity: known.identity,
        identity_expires: known.expires,
        summary,
        content,
    }))
}

/// What consumers get, and a note if some of its context found no room.
fn content(reader: &Reader<'_>, facts: &Facts) -> (Content, Option<String>) {
    let headers = reader.scheme.context.headers(reader.request.headers());
    let query = reader.scheme.context.query(reader.request.query());
    let omission = (headers.left_out + query.left_out > 0).then(|| {
        format!(
            "{} of the headers and {} of the query's parameters are not kept, since each kind has {KEPT_CONTEXT_BYTES} \
             bytes of room",
            headers.left_out, query.left_out
        )
    });
    let content = Content {
        headers: headers.kept,
        query: query.kept,
        key_id: facts.key_id.clone(),
        delivery_id: facts.delivery_id.clone(),
        body: reader.request.body().clone(),
    };
    (content, omission)
}

fn check_rules(source: &Source, reader: &Reader<'_>) -> Result<(), (PayloadFault, String)> {
    let definition = &reader.scheme.definition;
    let rules = &definition.payload;
    let named = |field: &Option<Selector>| field.as_ref().map(ToString::to_string).unwrap_or_default();
    if rules.needs_json() {
        let body = reader.plain_body().map_err(|error| (PayloadFault::Malformed, error.to_string()))?;
        let json = reader.json().filter(|_| str::from_utf8(body).is_ok());
        let json = json.ok_or_else(|| (PayloadFault::Malformed, "the body is not JSON in UTF-8".into()))?;
        let id = definition.id.as_ref().and_then(|field| reader.value(field));
        if let Some(field) = rules.id_equals.as_ref().filter(|field| reader.value(field) != id) {
            return Err((PayloadFault::Malformed, format!("{} does not equal {field}", named(&definition.id))));
        }
        let mut type_paths = definition.event_type.iter().flat_map(Selector::body_paths);
        if rules.require_type && !type_paths.any(|path| json.is_string(path)) {
            return Err((PayloadFault::Malformed, format!("{} is not a string", named(&definition.event_type))));
        }
        if rules.require_id && id.is_none() {
            let detail = format!("{} is missing, empty, or neither a string nor a number", named(&definition.id));
            return Err((PayloadFault::Unprocessable, detail));
        }
    }
    if let Some((field, accepted)) = definition.schema_version.as_ref().zip(source.schema_versions.as_ref())
        && !reader.value(field).is_some_and(|version| accepted.iter().any(|it| *it.as_bytes() == *version))
    {
        return Err((PayloadFault::Unprocessable, format!("{field} is not among the source's `schema-versions`")));
    }
    Ok(())
}

fn occurred_at(text: &[u8]) -> Option<Timestamp> {
    let at = DateTime::parse_from_rfc3339(str::from_utf8(text).ok()?).ok()?.trunc_subsecs(6);
    // Going through microseconds turns a leap second, which no store takes, into the next second.
    DateTime::from_timestamp_micros(at.timestamp_micros()).filter(|at| (1970..=9999).contains(&at.year()))
}
