//! The calls that hand over one event.

use hookproof::{Hookproof, Settings, sea_orm, sea_orm::TransactionTrait};

use super::LISTS;
use crate::support::*;

#[tokio::test]
async fn neither_the_inline_call_nor_verify_takes_a_source_that_splits() {
    let db = Database::mysql().await;
    let connection = sea_orm::Database::connect(db.url()).await.unwrap();
    let settings = Settings::from_toml_with(LISTS, [("RECRUITMENT_WEBHOOK_SECRET", SECRET)]).unwrap();
    let hookproof = Hookproof::builder(&connection, settings).build().unwrap();
    hookproof.migrate().await.unwrap();
    let request = hookproof.sign("recruitment", r#"[{"id":1},{"id":2}]"#).await.unwrap();

    let received = hookproof.receive_request("recruitment", request.clone(), None, async |_, _| Ok(())).await;
    let transaction = connection.begin().await.unwrap();
    let refusal = hookproof.verify(&transaction, "recruitment", request, None).await.err().unwrap().to_string();
    transaction.commit().await.unwrap();

    assert_eq!((received.status, received.value), (503, None));
    assert!(refusal.contains("sources.recruitment.split: this call hands over one event"), "{refusal}");
    assert_eq!(db.count("webhook_event_identities").await, 0);
}
