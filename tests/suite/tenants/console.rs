//! Tenants in the console and in the commands' tables.

use super::rig::*;
use crate::{observability::operator::Operator, support::*};

#[tokio::test]
async fn pages_and_tables_name_the_tenant_and_never_lead_to_anothers_event() {
    let db = Database::sqlite();
    let server = serve(&db, "").await;
    let accepted = server.send(event("acme", "evt_1")).await.request_id();
    let refused = server.send(event("globex", "evt_1").secret("wrong")).await.request_id();
    let operator = Operator::sign_in(&server).await;

    let listed = operator.page(&server, "/console/receipts?tenant=globex").await;
    assert!(listed.contains("ats/globex") && !listed.contains("acme"));
    let listed = operator.page(&server, "/console/events").await;
    assert!(listed.contains("ats/acme") && listed.contains(r#"name="tenant""#));
    assert!(operator.page(&server, &format!("/console/events/{accepted}")).await.contains("events?tenant=acme"));
    let receipt = operator.page(&server, &format!("/console/receipts/{refused}")).await;
    assert!(receipt.contains("--tenant=globex") && !receipt.contains(&accepted));

    for (records, format) in [("events", "table"), ("events", "csv"), ("receipts", "table"), ("receipts", "csv")] {
        let text = server.run(&[records, "list", "--format", format]).await.success().text();
        assert!(text.to_lowercase().contains("tenant") && text.contains("acme"), "{text}");
    }
}
