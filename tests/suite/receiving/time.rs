//! The exact bounds of step 2, and the clock's part in floods.

use chrono::TimeDelta;
use hookproof_domain::clock::Clock;

use super::fixture::Receiver;
use crate::support::{Database, on_both_stores};

on_both_stores!(
    exactly_300_seconds_pass_and_301_fail_both_ways,
    the_tolerance_setting_moves_the_bound,
    a_flood_shares_one_receipt_a_minute_and_its_total_is_exact,
);

async fn outcomes(receiver: &Receiver, offsets: &[i64]) -> Vec<String> {
    let mut outcomes = Vec::new();
    for offset in offsets {
        let webhook = receiver.event(&format!("evt_{offset}")).at(receiver.clock.now().timestamp() + offset);
        outcomes.push(receiver.outcome(&webhook).await);
    }
    outcomes
}

async fn exactly_300_seconds_pass_and_301_fail_both_ways(db: Database) {
    let receiver = Receiver::on(&db, "").await;
    // Skew counts whole seconds, so the fraction must not tip either bound.
    receiver.clock.advance(TimeDelta::milliseconds(999));
    assert_eq!(outcomes(&receiver, &[-300, 300]).await, ["OK"; 2]);
    assert_eq!(outcomes(&receiver, &[-301, 301, -360]).await, ["TIMESTAMP_OUT_OF_RANGE"; 3]);
    assert_eq!(db.count("webhook_events").await, 2);
    let skews = db.column("SELECT skew_seconds FROM webhook_receipt_logs ORDER BY skew_seconds").await;
    assert_eq!(skews, ["-301", "-300", "300", "301", "360"]);
}

async fn the_tolerance_setting_moves_the_bound(db: Database) {
    let receiver = Receiver::on(&db, "recruitment.webhook.timestamp-tolerance-seconds = 10").await;
    assert_eq!(outcomes(&receiver, &[-10, -11]).await, ["OK", "TIMESTAMP_OUT_OF_RANGE"]);
}

async fn a_flood_shares_one_receipt_a_minute_and_its_total_is_exact(db: Database) {
    let receiver = Receiver::on(&db, "server.flood = { burst = 2, per-second = 1 }").await;
    for _minute in 0..2 {
        let forged = receiver.event("evt_forged").secret("wrong");
        futures_util::future::join_all((0..100).map(|_| receiver.answer(&forged))).await;
        receiver.clock.advance(TimeDelta::minutes(1));
    }
    assert_eq!(receiver.outcome(&receiver.event("evt_valid")).await, "OK");
    let mismatches = "webhook_receipt_logs WHERE outcome = 'SIGNATURE_MISMATCH'";
    assert_eq!(db.number(&format!("SELECT SUM(count) FROM {mismatches}")).await, 200);
    assert_eq!(db.count(&format!("{mismatches} AND count > 1")).await, 2);
}
