//! What a reload leaves as it is.

use std::time::Instant;

use super::rig::*;
use crate::support::*;

#[tokio::test]
async fn counters_go_on_and_a_new_source_gets_series() {
    let mut server = serve(&Database::sqlite(), "").await;
    accept(&server, "1").await;
    reload(&mut server, &(recruitment("") + &source("added"))).await;
    accept(&server, "2").await;
    let metrics = server.admin_get("/metrics").send().await.unwrap().text().await.unwrap();
    for line in [r#"{source="recruitment",outcome="OK"} 2"#, r#"{source="added",outcome="OK"} 0"#] {
        assert!(metrics.contains(line), "{metrics}");
    }
}

#[tokio::test]
async fn a_spent_allowance_is_not_refilled() {
    let db = Database::sqlite();
    let settings = "[server.flood]\nburst = 10\nper-second = 0.1";
    let mut server = serve(&db, settings).await;
    let started = Instant::now();
    for _ in 0..4 {
        for _ in 0..10 {
            assert_eq!(server.send(Webhook::event("1").secret("wrong")).await.status, 401);
        }
        reload(&mut server, settings).await;
    }
    // Beside the burst: what has been regained, and the shared receipt of each minute.
    let most = 10 + started.elapsed().as_secs() as usize / 8 + 3;
    assert!((11..=most).contains(&db.count("webhook_receipt_logs").await));
}

#[tokio::test]
async fn a_forward_keeps_its_rate_and_knows_of_the_outage() {
    let port = Port::reserve();
    let (_destination, seen) = Destination::recording(&port, |_| 503).await;
    let settings = forward(&port, "/", "per-second = 2");
    let started = Instant::now();
    let mut server = serve(&Database::sqlite(), &settings).await;
    for number in 0..20 {
        accept(&server, &number.to_string()).await;
    }
    // No settings last for the five failures that show an outage.
    while !server.process.stderr().contains("the destination is down") {
        assert!(started.elapsed() < PATIENCE);
        let before = seen.lock().len();
        eventually("an attempt", async || (seen.lock().len() > before).then_some(())).await;
        reload(&mut server, &settings).await;
    }
    let attempts = seen.lock().len();
    assert!(attempts as f64 <= 2. * started.elapsed().as_secs_f64() + 1., "{attempts}");
}
