//! Identities that are already in users' databases. Each is worked out here from the stored format alone.

use sha2::{Digest, Sha256};

use super::{
    fixture::{NOW, Receiver, gzip, header},
    senders::Sender,
};
use crate::support::Request;

fn sha256(parts: &[&[u8]]) -> [u8; 32] {
    Sha256::digest(parts.concat()).into()
}

#[track_caller]
fn assert_digest(receiver: &Receiver, request: &Request, digested: &[&[u8]]) {
    let name = receiver.source.name.as_str();
    let stored = sha256(&[name.as_bytes(), b"/digest/", &sha256(digested)]);
    assert_eq!(receiver.identity(request).as_bytes(), &stored, "{name}");
}

#[test]
fn an_id_is_stored_under_its_source() {
    let names = "recruitment timestamped timestamped-id envelope checkr lever mailgun paddle slack square \
                 standard-webhooks stripe typeform";
    for name in names.split_whitespace() {
        let identity = Receiver::of(name).identity(&Sender::of(name).event(NOW));
        assert_eq!(identity.as_bytes(), &sha256(&[name.as_bytes(), b"/id/evt_1"]), "{name}");
    }
}

#[test]
fn a_body_is_digested_as_it_was_sent() {
    for name in "ashby calendly checkr indeed-apply discord line linear sendgrid square typeform zoom".split(' ') {
        let request = Sender::of(name).sign(r#"{"note":"no id"}"#, NOW);
        assert_digest(&Receiver::of(name), &request, &[&request.body]);
    }
    let compressed = Sender::of("ashby").sign(gzip(r#"{"action":"candidateHire"}"#, 0), NOW);
    assert_digest(&Receiver::of("ashby"), &compressed, &[&compressed.body]);
}

#[test]
fn without_its_id_an_event_is_known_by_the_signed_bytes() {
    for (name, before) in [("recruitment", "T."), ("stripe", "T."), ("paddle", "T:"), ("slack", "v0:T:")] {
        for body in [b"{}".to_vec(), gzip("{}", 0)] {
            let before = before.replace('T', &NOW.to_string());
            assert_digest(&Receiver::of(name), &Sender::of(name).sign(&body, NOW), &[before.as_bytes(), &body]);
        }
    }
}

#[test]
fn smartrecruiters_is_known_by_the_signed_bytes_without_the_time() {
    let request = Sender::of("smartrecruiters").sign("{}", NOW);
    let signed = format!(".{{}}.evt_1.application.created.v201910.{}", header(&request, "link"));
    assert_digest(&Receiver::of("smartrecruiters"), &request, &[signed.as_bytes()]);
}

#[test]
fn merge_finds_what_was_stored_when_equal_bodies_always_merged() {
    let body = sha256(&[b"{}"]);
    let query = format!("?bodySHA256={}", hex::encode(body));
    let timed = format!("{NOW}.{{}}");
    let digested: [(&str, &[&[u8]]); 8] = [
        ("cal-com", &[b"{}"]),
        ("greenhouse", &[b"{}"]),
        ("merge", &[b"{}"]),
        ("meta", &[b"{}"]),
        ("github", &[&body, b"push"]),
        ("shopify", &[&body, b"orders/paid"]),
        ("teamtailor", &[timed.as_bytes()]),
        ("twilio", &[query.as_bytes()]),
    ];
    for (name, digested) in digested {
        let receiver = Receiver::adjusted(name, "equal-bodies = 'merge'");
        assert_digest(&receiver, &Sender::of(name).sign("{}", NOW), digested);
    }
}
