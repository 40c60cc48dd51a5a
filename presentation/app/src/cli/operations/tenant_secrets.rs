//! Where `tenants set` finds secrets. They are never arguments, which other users and the shell's history would see.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use clap::ValueHint;
use hookproof_application::operations::OperationError;
use hookproof_domain::{secret::WebhookSecret, tenant::Tenant};
use hookproof_infrastructure::settings::SecretRef;
use secrecy::ExposeSecret;

use crate::cli::output;

#[derive(Debug, clap::Args)]
pub struct TenantSecrets {
    /// A file that holds a secret; repeat it for each
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    file: Vec<PathBuf>,
    /// A variable that holds a secret; repeat it for each
    #[arg(long, value_name = "VARIABLE")]
    env: Vec<String>,
    /// The input is {"secrets": [...]}, as the admin API takes it, where a secret may have an id and a not_after
    #[arg(long)]
    json: bool,
}

impl TenantSecrets {
    pub fn read(self) -> anyhow::Result<Tenant> {
        let files = self.file.into_iter().map(|path| SecretRef::in_file("--file", path));
        let mut places: Vec<_> =
            files.chain(self.env.iter().map(|name| SecretRef::in_variable("--env", name))).collect();
        if places.is_empty() {
            if io::stdin().is_terminal() {
                output::note("Paste the secret, then press Enter and Ctrl-D.")?;
            }
            places.push(SecretRef::on_standard_input("secret"));
        }
        let mut secrets = Vec::new();
        for place in places {
            let text = place.fetch()?;
            if self.json {
                let tenant = Tenant::from_json(text.expose_secret().as_bytes());
                secrets.extend_from_slice(tenant.map_err(|error| OperationError::Filter(error.into()))?.secrets());
            } else {
                secrets.push(WebhookSecret::new(Tenant::default_id(secrets.len()), text));
            }
        }
        Ok(Tenant::new(secrets))
    }
}
