//! Which receipts or events are meant. A record must meet every condition that is set.

use strum::VariantArray;

use super::{BadFilter, FromParams, Params, Period, params::one_of};
use crate::{
    event::EventStatus,
    receipt::Outcome,
    source::SourceName,
    text::{EVENT_ID_BYTES, LABEL_BYTES},
};

/// Selects receipts. Texts are compared as bytes, in their stored form.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReceiptFilter {
    /// The source, configured or not. [`SourceName::UNKNOWN`] stands for every unknown one.
    pub source: Option<String>,
    /// Any of these outcomes; all, if it is empty.
    pub outcomes: Vec<Outcome>,
    /// The sender's event id.
    pub event_id: Option<String>,
    /// The sender's delivery id.
    pub delivery_id: Option<String>,
    /// The sender's trace id.
    pub trace_id: Option<String>,
    /// When the request arrived.
    pub period: Period,
}

/// Selects events. Texts are compared as bytes, in their stored form.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct EventFilter {
    /// The source.
    pub source: Option<String>,
    /// Any of these statuses; all, if it is empty.
    pub statuses: Vec<EventStatus>,
    /// The event's type.
    pub event_type: Option<String>,
    /// The sender's event id.
    pub event_id: Option<String>,
    /// Whom or what the event is about.
    pub subject: Option<String>,
    /// When the event was accepted.
    pub period: Period,
}

/// The value of `outcome` that stands for every rejection.
const REJECTED: &str = "rejected";

/// Whether the sender was told that its request failed.
pub fn is_rejection(outcome: Outcome) -> bool {
    !matches!(outcome, Outcome::Ok | Outcome::Duplicate | Outcome::Handshake)
}

impl FromParams for ReceiptFilter {
    fn take(params: &mut Params) -> Result<Self, BadFilter> {
        let accepted = one_of(Outcome::VARIANTS.iter().map(|outcome| outcome.into()).chain([REJECTED]));
        Ok(Self {
            source: params.label("source", SourceName::MAX_BYTES)?,
            outcomes: params.list("outcome", &accepted, outcomes)?,
            event_id: params.label("event_id", EVENT_ID_BYTES)?,
            delivery_id: params.label("delivery_id", LABEL_BYTES)?,
            trace_id: params.label("trace_id", LABEL_BYTES)?,
            period: Period::take(params)?,
        })
    }
}

impl FromParams for EventFilter {
    fn take(params: &mut Params) -> Result<Self, BadFilter> {
        let status = |text: &str| text.parse().ok().map(|status: EventStatus| [status]);
        Ok(Self {
            source: params.label("source", SourceName::MAX_BYTES)?,
            statuses: params.list("status", &one_of(EventStatus::VARIANTS), status)?,
            event_type: params.label("type", LABEL_BYTES)?,
            event_id: params.label("event_id", EVENT_ID_BYTES)?,
            subject: params.label("subject", LABEL_BYTES)?,
            period: Period::take(params)?,
        })
    }
}

fn outcomes(text: &str) -> Option<Vec<Outcome>> {
    if text.eq_ignore_ascii_case(REJECTED) {
        return Some(Outcome::VARIANTS.iter().copied().filter(|outcome| is_rejection(*outcome)).collect());
    }
    text.replace('-', "_").parse().ok().map(|outcome| vec![outcome])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{clock::Timestamp, text};

    fn parse(pairs: &[(&str, &str)]) -> Result<ReceiptFilter, String> {
        Params::parse(pairs.iter().copied(), Timestamp::default()).map_err(|error| error.to_string())
    }

    #[test]
    fn outcomes_are_read_in_any_case_and_as_lists() {
        let filter = parse(&[("outcome", "signature-mismatch, ok"), ("outcome", "OK")]).unwrap();
        assert_eq!(filter.outcomes, [Outcome::Ok, Outcome::SignatureMismatch]);
        assert_eq!(parse(&[("outcome", "Rejected")]).unwrap().outcomes.len(), Outcome::VARIANTS.len() - 3);
    }

    #[test]
    fn a_bad_filter_is_named_with_what_is_accepted() {
        let message = parse(&[("outcome", "bad\x1b")]).unwrap_err();
        assert!(message.starts_with(r"outcome: `bad\u{1b}` is not accepted; use OK, DUPLICATE, "), "{message}");
        assert_eq!(
            parse(&[("colour", "red")]).unwrap_err(),
            "colour: no such filter; use source, outcome, event_id, delivery_id, trace_id, since or until"
        );
        assert_eq!(parse(&[("source", "a"), ("source", "b")]).unwrap_err(), "source: given more than once");
        assert!(parse(&[("event-id", "")]).unwrap_err().starts_with("event_id: the value is empty"));
    }

    #[test]
    fn a_senders_text_is_taken_as_it_would_be_stored() {
        let long = "x".repeat(3000);
        let filter = parse(&[("event_id", &long), ("trace_id", " a,b ")]).unwrap();
        assert_eq!(filter.event_id, Some(text::bounded(&long, EVENT_ID_BYTES)));
        assert_eq!(filter.trace_id.as_deref(), Some(" a,b "));
    }
}
