//! `schemes`: what each scheme signs, and what follows for retries.

use std::{io::Write, process::ExitCode};

use hookproof_domain::scheme::{Scheme, SchemeSummary};
use hookproof_infrastructure::settings::did_you_mean;

use super::{
    Context,
    output::{self, Columns, Format},
};

const FIELDS: &[&str] = &[
    "name",
    "algorithm",
    "signature",
    "signs",
    "checks_time",
    "identity",
    "retries",
    "unsigned",
    "equal_bodies",
    "subject",
    "keep_headers",
    "batch",
];

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookproof schemes           the built-in schemes and your own
  hookproof schemes stripe    one scheme, with a definition to copy")]
pub struct Args {
    /// Show only this scheme and, if it is built in, its definition
    name: Option<String>,
    /// How to print them
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let presets = Scheme::preset_names().filter_map(Scheme::preset);
    let schemes: Vec<_> = presets.chain(context.settings.schemes.values().cloned()).collect();
    let is_wanted = |name: &str| args.name.as_deref().is_none_or(|wanted| wanted == name);
    let summaries: Vec<_> = schemes.iter().filter(|scheme| is_wanted(scheme.name())).map(|it| it.summary()).collect();
    if let Some(name) = args.name.as_ref().filter(|_| summaries.is_empty()) {
        let hint = did_you_mean(name, schemes.iter().map(|scheme| scheme.name()));
        output::note(format_args!("there is no scheme `{name}`; {hint}"))?;
        return Ok(ExitCode::FAILURE);
    }
    if args.format != Format::Table {
        output::list(args.format, Columns { all: FIELDS, brief: FIELDS }, &summaries)?;
        return Ok(ExitCode::SUCCESS);
    }
    // The sentences are too long for columns, so each scheme gets a block.
    let mut out = anstream::stdout().lock();
    summaries.iter().try_for_each(|summary| describe(&mut out, summary))?;
    if let Some((name, definition)) = args.name.as_ref().and_then(|name| Some((name, Scheme::preset_text(name)?))) {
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
    if let Some(rule) = scheme.equal_bodies {
        writeln!(out, "  no id      equal-bodies = \"{rule}\"")?;
    }
    if let Some(subject) = &scheme.subject {
        writeln!(out, "  subject    {subject}")?;
    }
    if !scheme.keep_headers.is_empty() {
        writeln!(out, "  keeps      {}", scheme.keep_headers.join(", "))?;
    }
    if let Some(batch) = &scheme.batch {
        writeln!(out, "  split      {batch}")?;
    }
    scheme.unsigned.iter().try_for_each(|part| writeln!(out, "  unsigned   {part}"))?;
    writeln!(out)
}
