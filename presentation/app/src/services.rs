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
    tenant::{Secrets, WebhookTenantGateway},
};
use hookproof_http::intake::{Intake, IntakeOptions};
use hookproof_infrastructure::{
    database::{Database, Transaction, Writer},
    encryption::Codec,
    gateway::{SecretsOnDemand, SettingsPolicyGateway},
    intake::{SqlInbox, SqlNonceRepository, SqlReceiptLogRepository},
    kept::SqlKeptRejections,
    metrics::PrometheusMetrics,
    queue::{SqlEventQueue, SqlTurns},
    settings::{Settings, SettingsError},
    tenants::{SqlTenants, TenantDirectory},
};
use sea_orm::{DatabaseTransaction, DbBackend};

/// Where secrets, policy and the time come from.
#[derive(Clone)]
pub struct Gateways {
    /// The secrets of the sources without tenants.
    pub secrets: Arc<dyn WebhookSecretGateway>,
    /// A host's tenants; without them, the stored ones serve.
    pub tenants: Option<Arc<dyn WebhookTenantGateway>>,
    /// What reading the keys came to. A command that needs none works without them.
    pub codec: Result<Option<Codec>, SettingsError>,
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
    /// The secrets of every source and tenant.
    pub secrets: Secrets,
    /// The stored tenants.
    pub tenants: Arc<TenantDirectory>,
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
            tenants: None,
            codec: Codec::new(settings),
            policy: Arc::new(SettingsPolicyGateway::new(settings)),
            clock: Arc::new(SystemClock),
        }
    }

    /// The secrets of every source. The `stored` tenants serve unless the host has its own.
    pub fn all_secrets(&self, stored: Arc<TenantDirectory>) -> Secrets {
        Secrets { sources: self.secrets.clone(), tenants: self.tenants.clone().unwrap_or(stored) }
    }

    /// The table of tenants, under these keys.
    pub fn tenant_store(&self) -> SqlTenants {
        SqlTenants::new(self.codec.clone())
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
        let tenants = Arc::new(TenantDirectory::new(&database, gateways.tenant_store()));
        let secrets = gateways.all_secrets(tenants.clone());
        let host_recorder =
            recorder(&settings, &database, verification_service(&secrets, &gateways, allowance.clone()));
        let recorder = Arc::new(recorder(&settings, &database, verification_service(&secrets, &gateways, allowance)));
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
            secrets,
            tenants,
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

    /// The stored tenants, if a source is verified by them.
    pub fn tenants_in_use(&self) -> Option<&TenantDirectory> {
        let is_used = self.gateways.tenants.is_none() && self.settings.sources.iter().any(|source| source.has_tenants);
        is_used.then_some(&self.tenants)
    }
}

/// The verification service on the SQL store, for any kind of transaction.
pub fn verification_service<Tx: Writer>(
    secrets: &Secrets,
    gateways: &Gateways,
    allowance: Arc<dyn ReceiptAllowance>,
) -> WebhookVerificationDomainService<Tx> {
    WebhookVerificationDomainService {
        secrets: secrets.clone(),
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
    service: WebhookVerificationDomainService<Tx>,
) -> Recorder<Tx> {
    Recorder {
        sources: settings.sources.clone(),
        service,
        inbox: Arc::new(SqlInbox),
        kept: Arc::new(SqlKeptRejections::new(database)),
    }
}
