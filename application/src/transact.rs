//! The transaction of every use case but intake, which has deadlines of its own.

use hookproof_domain::store::{CONFLICT_ATTEMPTS, Failure, Lane, StoreError, Transactions};

/// Runs `work` in a transaction and commits it, again from the start if it loses a conflict.
pub(crate) async fn transact<Tx: Clone, T, Work>(
    transactions: &dyn Transactions<Tx>,
    work: impl Fn(Tx) -> Work,
) -> Result<T, StoreError>
where
    Work: Future<Output = Result<T, StoreError>>,
{
    let mut attempts = 1;
    loop {
        let transaction = transactions.begin(Lane::Work);
        let result = match work(transaction.clone()).await {
            Ok(value) => transactions.commit(transaction).await.map(|()| value),
            Err(error) => {
                transactions.rollback(transaction).await;
                Err(error)
            }
        };
        match result {
            Err(error) if error.failure == Failure::Conflict && attempts < CONFLICT_ATTEMPTS => attempts += 1,
            result => return result,
        }
    }
}
