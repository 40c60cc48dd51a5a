//! The parts that the service, the library and the commands share, wired once.

use std::sync::Arc;

use hookproof_application::{
    arrivals::Arrivals,
    delivery::{DeliveryStore, Queue, QueueParts},
    readiness::Readiness,
    receive::{FloodGate, FloodLimit, ReceiveParts, ReceiveWebhookUseCase, Recorder},
    telemetry::Telemetry,
};
use hookproof_domain::{
    clock::{Clock, SystemClock},
    gateway::{WebhookPolicyGateway, WebhookSecretGateway},
    receipt::ReceiptAllowance,
    service::WebhookVerificationDomainService,
};
use hookproof_http::intake::{Intake, IntakeOptions};
use hookproof_infrastructure::{
    database::{Database, Transaction, Writer},
    gateway::{SecretsOnDemand, SettingsPolicyGateway},
    intake::{SqlInbox, SqlNonceRepository, SqlReceiptLogRepository},
    kept::SqlKeptRejections,
    metrics::PrometheusMetrics,
    queue::{SqlEventQueue, SqlTurns},
    settings::Settings,
};
use sea_orm::{DatabaseTransaction, DbBackend};

/// Where secrets, policy and the time come from.
#[derive(Clone)]
pub struct Gateways {
    /// The sources' secrets.
    pub secrets: Arc<dyn WebhookSecretGateway>,
    /// The tolerance and the nonce retention.
    pub policy: Arc<dyn WebhookPolicyGateway>,
    /// The time.
    pub clock: Arc<dyn Clock>,
}

/// Intake, and what every other feature is built from.
pub struct Services {
    /// The settings.
    pub settings: Settings,
    /// The store.
    pub database: Database,
    /// Secrets, policy and the time.
    pub gateways: Gateways,
    /// This instance's metrics.
    pub metrics: Arc<PrometheusMetrics>,
    /// The same metrics as use cases see them, and how logs name events.
    pub telemetry: Telemetry,
    /// Wakes consumers.
    pub arrivals: Arrivals,
    /// Whether this instance should be sent requests.
    pub readiness: Arc<Readiness>,
    /// Verifies and writes, in a caller's transaction.
    pub recorder: Arc<Recorder<Transaction>>,
    /// The same in a host's own transaction.
    pub host_recorder: Recorder<DatabaseTransaction>,
    /// The stored deliveries.
    pub deliveries: Arc<DeliveryStore<Transaction>>,
    /// Leases them, and ends the leases.
    pub queue: Arc<Queue<Transaction>>,
    /// Receives webhooks.
    pub receive: Arc<ReceiveWebhookUseCase<Transaction>>,
    /// The routes that senders call.
    pub intake: Arc<Intake<Transaction>>,
}

impl Gateways {
    /// Those of a command: the settings' policy, the machine's clock, and secrets that are read only if it asks.
    pub fn of(settings: &Settings) -> Self {
        Self {
            secrets: Arc::new(SecretsOnDemand::new(settings)),
            policy: Arc::new(SettingsPolicyGateway::new(settings)),
            clock: Arc::new(SystemClock),
        }
    }
}

impl Services {
    /// Wires the parts on the current runtime, which must outlive the HTTP workers. It touches no table.
    pub fn new(settings: Settings, database: Database, gateways: Gateways) -> Self {
        let metrics = Arc::new(PrometheusMetrics::new(&settings.sources));
        let telemetry = Telemetry { metrics: metrics.clone(), hash_event_ids: settings.log.hash_event_ids };
        let arrivals = Arrivals::new(&settings.sources);
        let readiness = Arc::new(Readiness::new(Arc::new(database.clone()), gateways.clock.clone()));
        let server = &settings.server;
        let allowance = allowance(&settings);
        let host_recorder = recorder(&settings, &database, &gateways, allowance.clone());
        let recorder = Arc::new(recorder(&settings, &database, &gateways, allowance));
        let receive = Arc::new(ReceiveWebhookUseCase::start(ReceiveParts {
            sources: settings.sources.clone(),
            transactions: Arc::new(database.clone()),
            overlap_writes: database.backend() == DbBackend::MySql,
            recorder: recorder.clone(),
            clock: gateways.clock.clone(),
            arrivals: arrivals.clone(),
            readiness: readiness.clone(),
            telemetry: telemetry.clone(),
        }));
        let stored_queue = Arc::new(SqlEventQueue::new(database.clone()));
        let deliveries = Arc::new(DeliveryStore { queue: stored_queue, turns: Arc::new(SqlTurns) });
        let queue = Arc::new(Queue::new(QueueParts {
            sources: settings.sources.clone(),
            transactions: Arc::new(database.clone()),
            store: deliveries.clone(),
            clock: gateways.clock.clone(),
            arrivals: arrivals.clone(),
            telemetry: telemetry.clone(),
        }));
        let options = IntakeOptions {
            trusted_proxies: server.trusted_proxies.clone(),
            body_timeout: server.body_timeout,
            max_buffered_bytes: server.max_buffered_bytes,
        };
        let intake = Arc::new(Intake::new(receive.clone(), readiness.clone(), options));
        Self {
            settings,
            database,
            gateways,
            metrics,
            telemetry,
            arrivals,
            readiness,
            recorder,
            host_recorder,
            deliveries,
            queue,
            receive,
            intake,
        }
    }
}

/// The verification service on the SQL store, for any kind of transaction.
pub fn verification_service<Tx: Writer>(
    gateways: &Gateways,
    allowance: Arc<dyn ReceiptAllowance>,
) -> WebhookVerificationDomainService<Tx> {
    WebhookVerificationDomainService {
        secrets: gateways.secrets.clone(),
        policy: gateways.policy.clone(),
        nonces: Arc::new(SqlNonceRepository),
        receipts: Arc::new(SqlReceiptLogRepository),
        allowance,
    }
}

/// A full allowance of receipts for each source.
pub fn allowance(Settings { server, sources, .. }: &Settings) -> Arc<dyn ReceiptAllowance> {
    Arc::new(FloodGate::new(sources, FloodLimit { burst: server.flood.burst, refill: server.flood.refill }))
}

fn recorder<Tx: Writer>(
    settings: &Settings,
    database: &Database,
    gateways: &Gateways,
    allowance: Arc<dyn ReceiptAllowance>,
) -> Recorder<Tx> {
    let service = verification_service(gateways, allowance);
    Recorder {
        sources: settings.sources.clone(),
        service,
        inbox: Arc::new(SqlInbox),
        kept: Arc::new(SqlKeptRejections::new(database)),
    }
}
