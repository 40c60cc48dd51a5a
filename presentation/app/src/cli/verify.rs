//! `verify`: steps 1 to 3 on one request, without a database or a server.

use std::{
    io::{Read, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Context as _;
use chrono::DateTime;
use clap::ValueHint;
use hookproof_domain::{
    clock::{Clock, SystemClock, Timestamp},
    diagnosis::{Case, Cause, Suspect, explain},
    gateway::{WebhookPolicyGateway, WebhookSecretGateway},
    receipt::{Outcome, Receipt},
    request::WebhookRequest,
    source::Source,
    verification::{Verdict, authenticate, examine},
};
use hookproof_infrastructure::gateway::{SettingsPolicyGateway, SettingsSecretGateway};

use super::Context;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookproof verify stripe -H 'Stripe-Signature: t=1800000000,v1=5257a8…' --body event.json --at 1800000000
  hookproof verify twilio -H 'X-Twilio-Signature: RSOY…' --body form.txt --url 'https://example.com/sms?lang=en'")]
pub struct Args {
    /// The source whose scheme and secrets are used
    source: String,
    /// A header of the request; repeat it for each
    #[arg(short = 'H', long = "header", value_name = "NAME: VALUE", value_parser = parse_header)]
    headers: Vec<(String, String)>,
    /// The file that holds the exact body, or - for standard input
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    body: PathBuf,
    /// The URL that was called. Its query is used; the rest is the source's public-url, as on the server
    #[arg(long, value_hint = ValueHint::Url)]
    url: Option<String>,
    /// When the request arrived, in unix seconds or RFC 3339 [default: now]
    #[arg(long, value_name = "UNIX", value_parser = parse_time)]
    at: Option<Timestamp>,
}

pub async fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let settings = &context.settings;
    let source = settings.source(&args.source)?;
    let secrets = SettingsSecretGateway::for_source(settings, &source.name)?.secrets(&source.name).await?;
    let tolerance = SettingsPolicyGateway::new(settings).timestamp_tolerance(&source.name).await?;
    let now = args.at.unwrap_or_else(|| SystemClock.now());
    let url = args.url.as_deref().unwrap_or_default();
    let (called, query) = url.split_once('?').unwrap_or((url, ""));
    let request = WebhookRequest::new(args.headers.into_iter().collect(), read_body(&args.body)?).with_query(query);

    let examination = examine(source, &request, &secrets, tolerance, now);
    let facts = examination.facts;
    let rejection = authenticate(source, &request, &secrets, tolerance, now).err();
    let mut out = anstream::stdout().lock();
    match &rejection {
        None => writeln!(out, "{}", Outcome::Ok)?,
        Some(rejection) => writeln!(out, "{}: {}", rejection.outcome(), rejection.detail())?,
    }
    let skew = facts.skew_seconds.map(|skew| skew.to_string());
    let known = [
        ("key_id", facts.key_id),
        ("skew_seconds", skew),
        ("event_id", facts.event_id),
        ("event_type", facts.event_type),
    ];
    for (name, value) in known {
        if let Some(value) = value {
            writeln!(out, "{name}: {}", value.escape_debug())?;
        }
    }
    if let Some(configured) = differing_url(source, called) {
        writeln!(out, "note: the source's public-url, {configured}, was used in place of {called}")?;
    }
    match examination.verdict {
        Verdict::InvalidPayload(_, detail) => writeln!(out, "note: the server would refuse the payload: {detail}")?,
        Verdict::Handshake(_) => writeln!(out, "note: the server would answer this as a handshake")?,
        Verdict::Verified(_) | Verdict::Rejected(_) => {}
    }

    let Some(rejection) = rejection else { return Ok(ExitCode::SUCCESS) };
    let receipt = Receipt {
        detail: Some(rejection.detail().into()),
        skew_seconds: facts.skew_seconds,
        ..Receipt::new(now, source.name.to_string(), rejection.outcome())
    };
    let source = Some(Suspect { source, secrets: &secrets });
    let explanation = explain(&Case { receipt: &receipt, kept: Some(&request), source, others: &[] });
    if explanation.cause != Cause::AsRecorded {
        writeln!(out, "cause: {}", explanation.summary)?;
    }
    Ok(ExitCode::FAILURE)
}

/// The exact bytes of a file, or of standard input for `-`.
pub(super) fn read_body(path: &Path) -> anyhow::Result<Vec<u8>> {
    if path != Path::new("-") {
        return std::fs::read(path).with_context(|| format!("cannot read the body from {}", path.display()));
    }
    let mut body = Vec::new();
    std::io::stdin().read_to_end(&mut body).context("cannot read the body from standard input")?;
    Ok(body)
}

fn differing_url<'a>(source: &'a Source, called: &str) -> Option<&'a str> {
    source.public_url.as_deref().filter(|url| source.scheme.needs_public_url() && !called.is_empty() && *url != called)
}

fn parse_header(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once(':').filter(|(name, _)| !name.trim().is_empty()).ok_or("write 'Name: value'")?;
    Ok((name.trim().into(), value.trim_ascii().into()))
}

fn parse_time(text: &str) -> Result<Timestamp, &'static str> {
    let unix = text.parse().ok().and_then(|seconds| DateTime::from_timestamp(seconds, 0));
    unix.or_else(|| text.parse().ok()).ok_or("write unix seconds, or a time such as 2027-01-15T09:30:00Z")
}
