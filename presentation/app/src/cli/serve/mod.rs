//! `hookproof serve`.

mod first_run;
mod listener;
mod paced;
mod reload;
mod signals;

use std::{path::Path, process::ExitCode, time::Duration};

use actix_web::web;
use futures_util::future::OptionFuture;
use hookproof::{Hookproof, Running, Settings};
use hookproof_http::{admin, console};

use self::{
    listener::{Listener, OnClose},
    signals::{ReloadSignal, StopSignals},
};
use super::{Context, logging};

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
    let reload_signal = ReloadSignal::listen()?;
    let Context { settings } = Context::load(file)?;
    let hookproof = Hookproof::on_database(settings.require_database()?.open()?, settings.clone()).build()?;
    reload::log_warnings(&hookproof).await?;
    let mut signals = StopSignals::listen()?;
    tokio::select! {
        migrated = hookproof.migrate() => migrated?,
        () = signals.next() => return Ok(ExitCode::SUCCESS),
    }
    // Each connection is an open file, and the usual soft limit of 1,024 would let as many idle ones keep senders out.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!(%error, "the limit on open files could not be raised");
    }
    let listeners = Listeners::start(&hookproof, &settings)?;
    let running = hookproof.start();
    if args.init {
        let admin = listeners.admin.as_ref().map(|admin| admin.address);
        // A closed standard output is no reason to stop serving.
        let _ = first_run::print_next_steps(&settings, listeners.intake.address, admin);
    }

    tokio::select! {
        () = signals.next() => {}
        () = reload::on_each(reload_signal, &hookproof, &settings) => {}
    }
    running.stop();
    tracing::info!("stopping");
    let drain = drain(&hookproof, listeners, running);
    tokio::select! {
        drained = tokio::time::timeout(DRAIN, drain) => match drained {
            Ok(()) => tracing::info!("stopped"),
            Err(_) => tracing::warn!("stopped with work unfinished"),
        },
        () = signals.repeated() => tracing::warn!("stopped at once by a second signal"),
    }
    Ok(ExitCode::SUCCESS)
}

async fn drain(hookproof: &Hookproof, Listeners { intake, admin }: Listeners, running: Running) {
    tokio::time::sleep(NOTICE).await;
    logging::mute_listeners();
    tokio::join!(intake.stop(), OptionFuture::from(admin.map(Listener::stop)));
    running.shutdown().await;
    hookproof.services().database.close().await;
}

struct Listeners {
    intake: Listener,
    admin: Option<Listener>,
}

impl Listeners {
    /// Intake is bound last, so that no sender is served by an instance that then fails to start.
    fn start(hookproof: &Hookproof, settings: &Settings) -> anyhow::Result<Self> {
        let keep_alive = settings.server.keep_alive;
        let routes = hookproof.clone();
        let admin_routes = move |config: &mut web::ServiceConfig| {
            config.route("/", web::get().to(console::entrance));
            config.configure(routes.admin_routes()).default_service(web::to(admin::not_found));
        };
        let admin = settings
            .admin
            .as_ref()
            .map(|admin| Listener::start("admin.listen", admin.listen, keep_alive, OnClose::Drop, admin_routes));
        let admin = admin.transpose()?;
        let routes = hookproof.clone();
        let intake =
            Listener::start("server.listen", settings.server.listen, keep_alive, OnClose::Finish, move |config| {
                config.configure(routes.whole_port());
            })?;
        for (name, listener) in admin.iter().map(|admin| ("admin", admin)).chain([("intake", &intake)]) {
            tracing::info!(listener = name, address = %listener.address, "listening");
        }
        Ok(Self { intake, admin })
    }
}
