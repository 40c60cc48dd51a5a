//! Commits a group, and decides what to do when that fails.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use hookproof_domain::{
    clock::Timestamp,
    receipt::Outcome,
    store::{CONFLICT_ATTEMPTS, Failure, Lane, StoreError},
};
use tokio::sync::watch;

use super::{Entry, ReceiveParts, flood::FloodGate, line::Job, log::RequestLog};

pub(super) struct Writer<Tx> {
    pub(super) parts: ReceiveParts<Tx>,
    pub(super) flood: FloodGate,
    pub(super) log: RequestLog,
}

type Group = Vec<Job>;

/// How many requests of a refused group are written alone at the same time.
const ALONE_AT_ONCE: usize = 3;

impl<Tx: Send + Sync + 'static> Writer<Tx> {
    /// Writes the group and answers each request. If the store refuses it, one request may be at fault, so each is
    /// written again alone. `staging` is dropped when only the commit is left.
    pub(super) async fn write(self: Arc<Self>, group: Group, staging: watch::Receiver<()>) {
        let refused = self.write_together(group, Some(staging)).await;
        stream::iter(refused)
            .for_each_concurrent(ALONE_AT_ONCE, async |job| _ = self.write_together(vec![job], None).await)
            .await;
    }

    /// Opens a transaction and writes the entries in it, leaving the commit to the caller.
    ///
    /// Nothing is committed yet, so a deadlock, or a pooled connection that turns out to be dead, is tried again.
    pub(super) async fn stage(&self, entries: &mut [Entry], processed_at: Option<Timestamp>) -> Result<Tx, StoreError> {
        let ReceiveParts { transactions, recorder, clock, .. } = &self.parts;
        let mut attempts = 0;
        loop {
            attempts += 1;
            let transaction = transactions.begin(Lane::Intake);
            let staged = async {
                recorder.admit(&transaction, entries, clock.now()).await?;
                entries.iter_mut().for_each(|entry| self.flood.judge(entry));
                recorder.write(&transaction, entries, processed_at).await
            };
            let Err(error) = staged.await else { return Ok(transaction) };
            transactions.rollback(transaction).await;
            let allowed = match error.failure {
                Failure::Conflict => CONFLICT_ATTEMPTS,
                Failure::Unavailable => 2,
                Failure::Refused => 1,
            };
            if attempts >= allowed || entries.iter().all(Entry::is_late) {
                return Err(error);
            }
        }
    }

    /// Returns the requests that should be tried alone; all others are answered.
    async fn write_together(&self, mut group: Group, mut staging: Option<watch::Receiver<()>>) -> Group {
        let ReceiveParts { transactions, readiness, arrivals, .. } = &self.parts;
        let mut conflicts = 0;
        loop {
            // Dropping a reply tells its sender that time ran out.
            let (mut entries, replies): (Vec<_>, Vec<_>) = group.into_iter().filter(|job| !job.0.is_late()).unzip();
            if entries.is_empty() {
                return Vec::new();
            }
            let staged = self.stage(&mut entries, None).await;
            staging.take();
            let result = match staged {
                Ok(transaction) if entries.iter().any(Entry::is_late) => {
                    transactions.rollback(transaction).await;
                    None
                }
                Ok(transaction) => Some(transactions.commit(transaction).await),
                Err(error) => Some(Err(error)),
            };
            let jobs = entries.into_iter().zip(replies);
            match result {
                None => {}
                Some(Ok(())) => {
                    readiness.note_intake(true);
                    let mut announced = String::new();
                    for (entry, reply) in jobs {
                        if entry.receipt.outcome == Outcome::Ok && entry.receipt.source != announced {
                            announced.clone_from(&entry.receipt.source);
                            arrivals.announce(&announced);
                        }
                        self.log.recorded(&entry);
                        reply.send(Ok(entry.into_answer()));
                    }
                    return Vec::new();
                }
                // Group Replication reports a conflict only at the commit.
                Some(Err(error)) if error.failure == Failure::Conflict && conflicts < CONFLICT_ATTEMPTS => {
                    conflicts += 1
                }
                Some(Err(error)) if error.failure == Failure::Refused && jobs.len() > 1 => return jobs.collect(),
                Some(Err(error)) => {
                    if error.failure == Failure::Unavailable {
                        readiness.note_intake(false);
                    }
                    jobs.for_each(|(_, reply)| reply.send(Err(error.clone())));
                    return Vec::new();
                }
            }
            group = jobs.collect();
        }
    }
}
