//! Cleanup beside intake.

use super::{Fixture, blob, clean, days, serve};
use crate::support::{Database, Installation, Load, Webhook, on_both_stores};

on_both_stores!(cleanup_during_intake_causes_no_error_for_any_sender);

async fn cleanup_during_intake_causes_no_error_for_any_sender(db: Database) {
    const OLD: usize = 2000;
    let fixture = Fixture::new(&db, "").await;
    let server = serve(Installation::new(&db)).await;
    let old = super::time(chrono::Utc::now() - days(2));
    let nonces = (0..OLD).map(|number| format!("'recruitment', {}, {old}", blob(number.to_string().as_bytes())));
    fixture.insert("webhook_request_nonces (source, nonce, received_at)", nonces).await;
    fixture.add_receipts(OLD, days(100)).await;
    fixture.add_events("completed", OLD, days(100)).await;

    // Every tenth request reuses a nonce that is about to go, so that the two sides meet on the same rows.
    let reuses = |number: usize| number.is_multiple_of(10);
    let load = Load::on([server.address()]).connections(8).requests(move |number, event_id| match reuses(number) {
        true => Webhook::event(event_id).nonce(&(number / 10 % OLD).to_string()),
        false => Webhook::event(event_id),
    });
    let load = load.start();
    load.wait_for_acknowledged(20).await;
    let counts = clean(&server).await;
    let told = load.stop().await;

    told.assert_only(&[202, 401]);
    assert!(told.attempts.iter().all(|attempt| attempt.answer.is_acknowledgement() || reuses(attempt.number)));
    assert!(["nonces", "receipts", "events"].iter().all(|kind| counts[kind] == OLD), "{counts}");
    // A nonce that was freed and used anew is young, and stays.
    assert_eq!(db.count("webhook_request_nonces").await, told.count(202));
    assert_eq!(db.count("webhook_events").await, told.count(202));
}
