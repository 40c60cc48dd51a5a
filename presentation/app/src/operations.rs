//! The operators' use cases, wired to the SQL store.

use std::sync::Arc;

use hookproof_application::operations::{Operations, OperationsParts, OperationsWriter};
use hookproof_infrastructure::history::{SqlEventEditor, SqlEventHistory, SqlReceiptHistory, SqlTallies};

use crate::services::Services;

/// The use cases on these services. They keep no state of their own, so any number may be made.
pub fn wire(services: &Services) -> Operations {
    let Services { settings, database, gateways, .. } = services;
    let parts = OperationsParts {
        sources: settings.sources.clone(),
        receipts: Arc::new(SqlReceiptHistory::new(database)),
        events: Arc::new(SqlEventHistory::new(database)),
        kept: services.recorder.kept.clone(),
        secrets: gateways.secrets.clone(),
        policy: gateways.policy.clone(),
        clock: gateways.clock.clone(),
        arrivals: services.arrivals.clone(),
        telemetry: services.telemetry.clone(),
    };
    let writer = OperationsWriter {
        transactions: Arc::new(database.clone()),
        recorder: services.recorder.clone(),
        editor: Arc::new(SqlEventEditor),
        tallies: Arc::new(SqlTallies),
    };
    Operations::new(parts, writer)
}
