//! The `traceparent` of a forwarded request, by W3C Trace Context.

use hookproof_domain::queue::Delivery;

/// The sender's if it is valid, and else a new one in the trace of the sender's trace id or of the event's id.
///
/// A new one is marked as sampled: by default a destination records nothing under a parent that is not.
pub(super) fn parent(delivery: &Delivery) -> String {
    if let Some(senders) = senders(delivery) {
        return senders;
    }
    let plain = |id: &str| id.replace('-', "").to_ascii_lowercase();
    let trace = delivery.trace_id.as_deref().map(plain).filter(|id| is_id(id, 32));
    let trace = trace.unwrap_or_else(|| plain(&delivery.id.to_string()));
    format!("00-{trace}-{:016x}-01", rand::random_range(1..=u64::MAX))
}

/// The sender's own, if it is valid.
pub(super) fn senders(delivery: &Delivery) -> Option<String> {
    as_first_version(str::from_utf8(delivery.headers().first("traceparent")?).ok()?)
}

fn as_first_version(value: &str) -> Option<String> {
    let fields: Vec<&str> = value.split('-').collect();
    let [version, trace, parent, flags, ref more @ ..] = fields[..] else { return None };
    // Only a later version may have more fields.
    let is_known = is_hex(version, 2) && version != "ff" && (version != "00" || more.is_empty());
    let is_valid = is_known && is_id(trace, 32) && is_id(parent, 16) && is_hex(flags, 2);
    is_valid.then(|| format!("00-{trace}-{parent}-{flags}"))
}

fn is_id(text: &str, digits: usize) -> bool {
    is_hex(text, digits) && text.bytes().any(|digit| digit != b'0')
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_valid_parent_is_passed_on() {
        let ids = format!("{}-{}", "5a".repeat(16), "c3".repeat(8));
        for valid in [format!("00-{ids}-00"), format!("07-{ids}-00-later")] {
            assert_eq!(as_first_version(&valid), Some(format!("00-{ids}-00")));
        }
        let no_parent = format!("00-{}-{}-01", "5a".repeat(16), "0".repeat(16));
        let capitals = format!("00-{}-01", ids.to_uppercase());
        for invalid in [format!("ff-{ids}-01"), format!("00-{ids}-01-more"), format!("00-{ids}"), no_parent, capitals] {
            assert_eq!(as_first_version(&invalid), None, "{invalid}");
        }
    }
}
