//! `hookproof serve`.

mod first_run;
mod listener;
mod signals;

use std::{path::Path, process::ExitCode, sync::Arc, time::Duration};

use actix_web::web;
use hookproof::{
    scheduler::{WebhookNonceCleanupScheduler, cleanup_use_case},
    services::{Gateways, Services},
};
use hookproof_domain::clock::SystemClock;
use hookproof_infrastructure::{
    gateway::{SettingsPolicyGateway, SettingsSecretGateway},
    settings::Settings,
};
use tokio_util::sync::CancellationToken;

use self::{listener::Listener, signals::StopSignals};
use super::{Context, check::check_secrets};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  hookproof serve --init\n  hookproof serve --config /etc/hookproof/hookproof.toml")]
pub struct Args {
    /// First run: if there is no settings file, write one with SQLite and random secrets
    #[arg(long)]
    init: bool,
}

/// How long `/readyz` fails while requests are still taken, for a load balancer to notice.
const NOTICE: Duration = Duration::from_millis(500);
/// The whole drain, which stays under the 25 s that the docs promise.
const DRAIN: Duration = Duration::from_secs(24);

pub async fn run(args: Args, file: Option<&Path>) -> anyhow::Result<ExitCode> {
    if args.init {
        first_run::write_files(file.unwrap_or(Path::new(Settings::DEFAULT_FILE)))?;
    }
    let Context { settings } = Context::load(file)?;
    let mut signals = StopSignals::listen()?;
    let services = tokio::select! {
        services = prepare(&settings) => services?,
        () = signals.next() => return Ok(ExitCode::SUCCESS),
    };
    let routes = services.intake.clone();
    let intake = Listener::start("server.listen", settings.server.listen, move |config| {
        routes.mount_webhooks(config);
        routes.mount_health(config);
        config.default_service(web::to(hookproof_http::intake::not_found));
    })?;
    let (stop, Gateways { policy, clock, .. }) = (CancellationToken::new(), services.gateways.clone());
    let cleanup = Arc::new(cleanup_use_case(&services.database, &settings.cleanup, policy, clock.clone()));
    let scheduler = WebhookNonceCleanupScheduler::new(cleanup, settings.cleanup.schedule.clone(), clock);
    let scheduler = tokio::spawn(scheduler.run(stop.clone()));
    tracing::info!(listener = "intake", address = %intake.address, "listening");
    if args.init {
        // A closed standard output is no reason to stop serving.
        let _ = first_run::print_next_steps(&settings, intake.address, None);
    }

    signals.next().await;
    tracing::info!("stopping");
    services.readiness.stop();
    stop.cancel();
    let drain = async {
        tokio::time::sleep(NOTICE).await;
        let _ = tokio::join!(intake.stop(), scheduler);
        services.receive.drain().await;
        services.database.close().await;
    };
    tokio::select! {
        drained = tokio::time::timeout(DRAIN, drain) => match drained {
            Ok(()) => tracing::info!("stopped"),
            Err(_) => tracing::warn!("stopped with work unfinished"),
        },
        () = signals.repeated() => tracing::warn!("stopped at once by a second signal"),
    }
    Ok(ExitCode::SUCCESS)
}

/// Refuses what would fail later, and brings the database up to date.
async fn prepare(settings: &Settings) -> anyhow::Result<Services> {
    let database = settings.require_database()?.open()?;
    let mut warnings = check_secrets(settings)?;
    database.migrate().await?;
    warnings.extend(database.preflight(&settings.sources).await?);
    for warning in warnings {
        tracing::warn!("{warning}");
    }
    let gateways = Gateways {
        secrets: Arc::new(SettingsSecretGateway::new(settings)?),
        policy: Arc::new(SettingsPolicyGateway::new(settings)),
        clock: Arc::new(SystemClock),
    };
    Ok(Services::new(settings.clone(), database, gateways))
}
