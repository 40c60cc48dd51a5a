//! Runs each statement on a task of its own, and replaces the pools when their connections have gone bad.
//!
//! A driver future that is dropped half-way leaves its connection in the pool in an unknown state: inside a
//! transaction, or out of step with the server. So callers only ever wait for the task, and may stop waiting.

use std::{
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::FutureExt;
use hookproof_domain::store::Lane;
use sea_orm::{ConnAcquireErr, DbErr, RuntimeErr};
use tokio::sync::oneshot;

use super::{Database, DatabaseUrl, Origin, error::is_read_only, pools::Pools};

/// A server that stays read-only or unreachable gets new connections no more often than this.
const RENEWAL_GAP: Duration = Duration::from_secs(1);

impl Database {
    pub(super) async fn supervise<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl Future<Output = Result<T, DbErr>> + Send + 'static,
    ) -> Result<T, DbErr> {
        let (reply, answer) = oneshot::channel();
        let database = self.clone();
        self.0.runtime.spawn(async move {
            let (started, mut work) = (Instant::now(), pin!(work));
            let Ok(result) = tokio::time::timeout(patience(lane), &mut work).await else {
                let abandoned = database.renew_if_made_before(started);
                _ = reply.send(Err(gone("the database did not answer in time")));
                if !abandoned {
                    _ = work.await;
                }
                return;
            };
            // After a failover, open connections still answer pings but lead to a server that takes no writes.
            let timed_out = matches!(result, Err(DbErr::ConnectionAcquire(ConnAcquireErr::Timeout)));
            if (timed_out && lane == Lane::Intake || result.as_ref().is_err_and(is_read_only))
                && let Some(long_ago) = started.checked_sub(RENEWAL_GAP)
            {
                database.renew_if_made_before(long_ago);
            }
            _ = reply.send(result);
        });
        answer.await.unwrap_or_else(|_| Err(gone("the runtime has stopped")))
    }

    /// Returns whether every pool made before `moment` is now closed, so that work on it can be dropped safely.
    fn renew_if_made_before(&self, moment: Instant) -> bool {
        let Origin::Own { url: url @ DatabaseUrl::MySql(_), max_connections } = &self.0.origin else { return false };
        let mut current = self.0.pools.write();
        if current.created <= moment {
            tracing::warn!("replacing the connections to the database");
            let old = std::mem::replace(&mut *current, Arc::new(Pools::own(url, *max_connections)));
            let mut closing = Box::pin(async move { old.close().await });
            if (&mut closing).now_or_never().is_none() {
                self.0.runtime.spawn(closing);
            }
        }
        true
    }
}

/// An error that counts as the database being unavailable.
pub(super) fn gone(message: &str) -> DbErr {
    DbErr::Conn(RuntimeErr::Internal(message.into()))
}

fn patience(lane: Lane) -> Duration {
    Duration::from_secs(match lane {
        Lane::Intake => 5,
        Lane::Work => 60,
        Lane::Report => 900,
    })
}
