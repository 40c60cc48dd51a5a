//! Whom an event is about.

use serde_json::{Value, json};

use super::{
    fixture::{NOW, Receiver},
    senders::Sender,
};

fn subject(receiver: &Receiver, body: &Value) -> Option<String> {
    let request = Sender::of(receiver.source.scheme.name()).sign(body.to_string(), NOW);
    receiver.accept(&request).summary().subject.clone()
}

#[test]
fn each_recruitment_preset_records_the_candidate() {
    let bodies = [
        ("recruitment", json!({ "subject": { "id": 31 } })),
        ("recruitment", json!({ "subject": "31" })),
        ("ashby", json!({ "data": { "application": { "id": "a", "candidate": { "id": "31" } } } })),
        ("ashby", json!({ "data": { "candidate": { "id": "31" } } })),
        ("cal-com", json!({ "payload": { "attendees": [{ "email": "31" }, { "email": "guest" }] } })),
        ("calendly", json!({ "payload": { "email": "31" } })),
        ("checkr", json!({ "type": "report.completed", "data": { "object": { "id": "r", "candidate_id": "31" } } })),
        ("checkr", json!({ "type": "candidate.updated", "data": { "object": { "id": "31" } } })),
        ("greenhouse", json!({ "payload": { "application": { "id": 5, "candidate": { "id": 31 } } } })),
        ("greenhouse", json!({ "payload": { "person": { "id": 31 } } })),
        ("greenhouse", json!({ "payload": { "scorecard": { "id": 5, "candidate_id": 31 } } })),
        ("indeed-apply", json!({ "id": "a", "applicant": { "email": "31" } })),
        ("lever", json!({ "data": { "candidateId": "o", "opportunityId": "o", "contactId": "31" } })),
        ("merge", json!({ "hook": { "event": "Application.added" }, "data": { "id": "a", "candidate": "31" } })),
        ("merge", json!({ "hook": { "event": "Candidate.changed" }, "data": { "id": "31" } })),
        ("recruitee", json!({ "payload": { "offer": { "id": 5 }, "candidate": { "id": 31 } } })),
        ("smartrecruiters", json!({ "job_id": "j", "candidate_id": "31" })),
        ("teamtailor", json!({ "payload": { "event_name": "candidate.update", "data": { "id": "31" } } })),
        ("teamtailor", json!({ "event_name": "job_application.create", "id": 5, "candidate": { "id": 31 } })),
    ];
    for (name, body) in bodies {
        assert_eq!(subject(&Receiver::of(name), &body).as_deref(), Some("31"), "{name}: {body}");
    }
}

#[test]
fn the_id_of_a_job_or_a_report_is_not_taken_for_a_candidates() {
    let bodies = [
        ("checkr", json!({ "type": "package.created", "data": { "object": { "id": "31" } } })),
        ("merge", json!({ "hook": { "event": "Job.changed" }, "data": { "id": "31" } })),
        ("smartrecruiters", json!({ "id": "31" })),
        ("teamtailor", json!({ "payload": { "event_name": "job.update", "data": { "id": "31" } } })),
    ];
    for (name, body) in bodies {
        assert_eq!(subject(&Receiver::of(name), &body), None, "{name}");
    }
}

#[test]
fn a_sources_subject_replaces_all_of_its_schemes() {
    let receiver = Receiver::adjusted("checkr", "subject = 'body:data.object.custom_id'");
    let event = |object: Value| json!({ "type": "candidate.created", "data": { "object": object } });
    assert_eq!(subject(&receiver, &event(json!({ "id": "c", "custom_id": "31" }))).as_deref(), Some("31"));
    assert_eq!(subject(&receiver, &event(json!({ "id": "c", "candidate_id": "c" }))), None);
}
