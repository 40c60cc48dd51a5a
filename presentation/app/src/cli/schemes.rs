//! `schemes`: what each scheme signs, and what follows for retries.

use std::{io::Write, process::ExitCode};

use hookproof_domain::scheme::{Scheme, SchemeSummary};
use hookproof_infrastructure::settings::did_you_mean;

use super::Context;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookproof schemes           the built-in schemes and your own
  hookproof schemes stripe    one scheme, with a definition to copy")]
pub struct Args {
    /// Show only this scheme and, if it is built in, its definition
    name: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let presets = Scheme::preset_names().filter_map(Scheme::preset);
    let schemes: Vec<_> = presets.chain(context.settings.schemes.values().cloned()).collect();
    let mut out = anstream::stdout().lock();
    let Some(name) = &args.name else {
        schemes.iter().try_for_each(|scheme| describe(&mut out, &scheme.summary()))?;
        return Ok(ExitCode::SUCCESS);
    };
    let Some(scheme) = schemes.iter().find(|scheme| scheme.name() == name) else {
        let hint = did_you_mean(name, schemes.iter().map(|scheme| scheme.name()));
        writeln!(anstream::stderr(), "there is no scheme {name:?}; {hint}")?;
        return Ok(ExitCode::FAILURE);
    };
    describe(&mut out, &scheme.summary())?;
    if let Some(definition) = Scheme::preset_text(name) {
        write!(out, "[schemes.my-{name}]\n{definition}")?;
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(out: &mut impl Write, scheme: &SchemeSummary) -> std::io::Result<()> {
    writeln!(out, "{}", scheme.name)?;
    writeln!(out, "  signature  {} in {}", scheme.algorithm, scheme.signature)?;
    writeln!(out, "  signs      {}", scheme.signs)?;
    writeln!(out, "  time       {}", if scheme.checks_time { "checked" } else { "not checked" })?;
    writeln!(out, "  identity   {}", scheme.identity)?;
    writeln!(out, "  retries    {}", scheme.retries)?;
    scheme.unsigned.iter().try_for_each(|part| writeln!(out, "  unsigned   {part}"))?;
    writeln!(out)
}
