//! Verifying in a transaction that the host opens and ends.

use hookproof::{
    Delivery, Headers, Hookproof, Received, WebhookRequest,
    sea_orm::{ConnectionTrait, DatabaseConnection, DatabaseTransaction, TransactionTrait},
};

use super::host::{Host, connect};
use crate::support::*;

on_both_stores!(
    a_rejections_receipt_commits_with_the_hosts_work,
    after_a_rollback_the_nonce_is_free_and_the_retry_passes,
    a_reused_nonce_does_not_spoil_the_transaction,
);

struct Caller {
    hookproof: Hookproof,
    pool: DatabaseConnection,
}

impl Caller {
    async fn on(db: &Database) -> Self {
        Self { hookproof: Host::pulled(db, "").await.hookproof, pool: connect(db).await }
    }

    async fn signed(&self, event_id: &str) -> WebhookRequest {
        self.hookproof.sign("recruitment", format!(r#"{{"event_id":"{event_id}"}}"#)).await.unwrap()
    }

    /// Verifies between two writes of the host's own, and leaves the transaction open.
    async fn verify(&self, source: &str, request: &WebhookRequest) -> (DatabaseTransaction, Received<Delivery>) {
        let transaction = self.pool.begin().await.unwrap();
        transaction.execute_unprepared("INSERT INTO notes VALUES ('before')").await.unwrap();
        let received = self.hookproof.verify(&transaction, source, request.clone(), None).await.unwrap();
        transaction.execute_unprepared("INSERT INTO notes VALUES ('after')").await.unwrap();
        (transaction, received)
    }
}

async fn a_rejections_receipt_commits_with_the_hosts_work(db: Database) {
    let caller = Caller::on(&db).await;
    let signed = caller.signed("evt_1").await;
    let cases = [
        ("recruitment", WebhookRequest::new(Headers::default(), "{}"), 401, "MALFORMED_HEADER"),
        ("recruitment", WebhookRequest::new(signed.headers().clone(), "{}"), 401, "SIGNATURE_MISMATCH"),
        ("recruitment", signed.clone().with_method("PUT"), 405, "METHOD_NOT_ALLOWED"),
        ("elsewhere", signed, 404, "UNKNOWN_SOURCE"),
    ];
    for (done, (source, request, status, outcome)) in cases.into_iter().enumerate() {
        let (transaction, received) = caller.verify(source, &request).await;
        assert_eq!((received.status, received.value.is_some()), (status, false));
        let receipt = format!("SELECT outcome FROM webhook_receipt_logs WHERE request_id = '{}'", received.request_id);
        assert_eq!((db.column(&receipt).await.len(), db.count("notes").await), (0, 2 * done), "it committed");

        transaction.commit().await.unwrap();
        assert_eq!((db.column(&receipt).await, db.count("notes").await), (vec![outcome.into()], 2 * done + 2));
    }
    assert_eq!(db.count("webhook_kept_rejections").await, 3, "all but the PUT may be recovered");
}

async fn after_a_rollback_the_nonce_is_free_and_the_retry_passes(db: Database) {
    let caller = Caller::on(&db).await;
    let request = caller.signed("evt_1").await;
    let (transaction, received) = caller.verify("recruitment", &request).await;
    assert_eq!(received.status, 202);
    transaction.rollback().await.unwrap();
    for table in ["notes", "webhook_request_nonces", "webhook_event_identities", "webhook_events"] {
        assert_eq!(db.count(table).await, 0, "{table}");
    }

    let (transaction, received) = caller.verify("recruitment", &request).await;
    transaction.commit().await.unwrap();
    assert_eq!((received.status, received.value.unwrap().body()), (202, request.body()));
    assert_eq!(db.rows(&format!("SELECT event_id, status FROM {DELIVERIES}")).await, [["evt_1", "completed"]]);
    db.assert_outcomes(&[("OK", 1)]).await;
}

async fn a_reused_nonce_does_not_spoil_the_transaction(db: Database) {
    let caller = Caller::on(&db).await;
    let first = caller.signed("evt_1").await;
    for (request, status) in [(&first, 202), (&first, 401), (&caller.signed("evt_1").await, 200)] {
        let (transaction, received) = caller.verify("recruitment", request).await;
        transaction.commit().await.unwrap();
        assert_eq!((received.status, received.value.is_some()), (status, status == 202));
    }
    assert_eq!(db.count("notes").await, 6);
    assert_eq!(db.count("webhook_request_nonces").await, 1);
    db.assert_outcomes(&[("OK", 1), ("NONCE_REUSED", 1), ("DUPLICATE", 1)]).await;
}
