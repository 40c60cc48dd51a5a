//! Step 1: what a request claims, if it is well formed.

use strum::VariantArray;

use super::{found::Value, message::Message, reader::Reader, time::SignedTime};
use crate::{
    crypto::{Encoding, Method, WebhookSignature},
    nonce::Nonce,
};

/// In a detail: the signature would be well formed in another encoding, whose name follows.
pub(crate) const OTHER_ENCODING: &str = "the signature is written in";

/// Everything that steps 2 to 4 need from a request.
pub(crate) struct WellFormed<'a> {
    /// Each signature, with the index of its method in the scheme.
    pub(crate) offered: Vec<(usize, WebhookSignature)>,
    pub(crate) time: Option<SignedTime>,
    pub(crate) nonce: Option<Value<'a>>,
    pub(crate) key_id: Option<Value<'a>>,
    pub(crate) message: Message<'a>,
}

impl<'a> WellFormed<'a> {
    /// Reads the claim; the error is the receipt's detail.
    pub(crate) fn read(reader: &'a Reader<'_>) -> Result<Self, String> {
        let definition = &reader.scheme.definition;
        let offered = offered_signatures(reader)?;

        let mut time = None;
        let mut timestamp = Value::default();
        if let Some(rule) = &definition.timestamp {
            timestamp = reader.required(&rule.from)?;
            let parsed = SignedTime::parse(&timestamp, rule.unit, reader.scheme.boundaries.time_digits);
            time = Some(parsed.map_err(|expected| format!("the timestamp in {} is not {expected}", rule.from))?);
            if let Some(copy) = &rule.repeated_in
                && reader.required(copy)? != timestamp
            {
                return Err(format!("the timestamps in {} and {copy} differ", rule.from));
            }
        }

        let required = |field: &Option<_>| field.as_ref().map(|field| reader.required(field)).transpose();
        let nonce = required(&definition.nonce)?;
        if let Some((field, nonce)) = definition.nonce.as_ref().zip(nonce.as_ref())
            && nonce.len() > Nonce::MAX_BYTES
        {
            return Err(format!("{field} is longer than {} bytes", Nonce::MAX_BYTES));
        }
        let key_id = required(&definition.key_id)?;
        required(&definition.payload.id_equals)?;
        if let Some(field) = reader.scheme.deciding_delivery_id().filter(|field| field.is_in_headers()) {
            reader.check_unambiguous(field)?;
        }

        let message = Message::read(reader, &timestamp)?;
        for rule in &reader.scheme.boundaries.delimited {
            if reader.value(&rule.field).is_some_and(|value| rule.could_end_within(&value)) {
                return Err(format!("{} holds {:?} where it could end a signed field", rule.field, rule.delimiter));
            }
        }
        Ok(Self { offered, time, nonce, key_id, message })
    }
}

/// Items that are unknown or do not decode are passed over: senders add new versions beside the old.
fn offered_signatures(reader: &Reader<'_>) -> Result<Vec<(usize, WebhookSignature)>, String> {
    let rule = &reader.scheme.definition.signature;
    let mut offered = Vec::with_capacity(1);
    for (index, method) in reader.scheme.signature_methods.iter().enumerate() {
        let before = offered.len();
        let most = method.algorithm.max_signatures();
        offered.extend(signatures_of(reader, method, rule.encoding)?.take(most + 1).map(|it| (index, it)));
        if offered.len() - before > most {
            return Err(format!("{} offers more than {most} signatures", rule.from));
        }
    }
    if offered.is_empty() {
        return Err(why_none_is_offered(reader));
    }
    match &rule.marker {
        Some(marker) if !reader.items()?.any(|item| item == marker.as_bytes()) => {
            Err(format!("{} lacks the item `{marker}`", rule.from))
        }
        _ => Ok(offered),
    }
}

fn signatures_of<'a>(
    reader: &'a Reader<'_>,
    method: &'a Method,
    encoding: Encoding,
) -> Result<impl Iterator<Item = WebhookSignature>, String> {
    let prefix_optional = reader.scheme.definition.signature.prefix_optional;
    let texts = reader.items()?;
    let texts =
        texts.filter_map(move |item| item.strip_prefix(method.prefix.as_bytes()).or(prefix_optional.then_some(item)));
    let signatures = texts.filter_map(move |text| WebhookSignature::decode(text.trim_ascii_start(), encoding));
    Ok(signatures.filter(|signature| method.algorithm.signature_bytes().contains(&signature.expose().len())))
}

fn why_none_is_offered(reader: &Reader<'_>) -> String {
    let rule = &reader.scheme.definition.signature;
    let fault = format!("{} holds no signature of the form `{}<{}>`", rule.from, rule.prefix, rule.encoding);
    let fits = |encoding: &&Encoding| {
        let mut methods = reader.scheme.signature_methods.iter();
        methods.any(|method| signatures_of(reader, method, **encoding).is_ok_and(|mut found| found.next().is_some()))
    };
    match Encoding::VARIANTS.iter().find(fits) {
        Some(other) => format!("{fault}; {OTHER_ENCODING} {other}, not {}", rule.encoding),
        None => fault,
    }
}
