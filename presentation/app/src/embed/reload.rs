//! Putting other settings in force.

use std::sync::Arc;

use hookproof_infrastructure::{
    encryption::KeyId,
    settings::{Settings, SettingsError},
    tenants::TenantDirectory,
};

use super::{Error, Hookproof, Parts, host::Checked};
use crate::services::Services;

impl Hookproof {
    /// Puts these settings in force as one step, also on routes that are mounted and in every clone.
    ///
    /// Requests, attempts and long polls that are under way finish under the old settings. After an error, such as a
    /// secret that cannot be read or a handler whose consumer is gone, nothing has changed. The handlers and gateways
    /// that the builder was given stay.
    ///
    /// ```
    /// # use hookproof::{Hookproof, Settings};
    /// # async fn on_change(hookproof: Hookproof) -> Result<(), hookproof::Error> {
    /// hookproof.reload(Settings::load(None)?).await?;
    /// # Ok(())
    /// # }
    /// ```
    pub async fn reload(&self, settings: Settings) -> Result<(), Error> {
        let Parts { host, current, background, reloading } = &*self.0;
        let _turn = reloading.lock().await;
        let earlier = self.current();
        let services = &earlier.services;
        let checked = host.check(settings)?;
        // Otherwise the database is not asked, so that a secret can be changed during an outage.
        if largest_body(&checked.settings) > largest_body(&services.settings) {
            services.database.preflight(&checked.settings.sources).await?;
        }
        let tenants = self.next_tenants(services, &checked).await?;
        let next = Arc::new(earlier.next(host, checked, tenants));

        let mut background = background.lock();
        // Workers go first, so that none takes an event of the new settings under the old.
        if let Some(background) = &mut *background {
            background.switch_to(&next);
        }
        current.store(next);
        Ok(())
    }

    /// The copy that is in memory if it still serves. Another is read in full before any request depends on it.
    async fn next_tenants(&self, earlier: &Services, checked: &Checked) -> Result<Arc<TenantDirectory>, Error> {
        let Checked { settings, gateways, .. } = checked;
        let is_used = gateways.uses_stored_tenants(settings);
        let keys = gateways.key_ids();
        let earlier_keys = earlier.gateways.key_ids();
        if is_used && earlier.tenants_in_use().is_some() && keys == earlier_keys {
            return Ok(earlier.tenants.clone());
        }
        let tenants = {
            let _entered = self.0.host.runtime.enter();
            Arc::new(TenantDirectory::new(&earlier.database, gateways.tenant_store()))
        };
        if !is_used {
            return Ok(tenants);
        }
        load_tenants(&tenants, &keys).await?;
        Ok(tenants)
    }
}

/// Refuses keys that would turn a stored tenant into an unknown one.
pub(super) async fn load_tenants(tenants: &TenantDirectory, keys: &[KeyId]) -> Result<(), Error> {
    if let Some(key) = tenants.missing_key(keys).await? {
        let problem = format!("lacks the key {key}, which stored tenants need; keep it after the new one");
        return Err(SettingsError::new("encryption.keys", problem).into());
    }
    Ok(tenants.load().await?)
}

fn largest_body(settings: &Settings) -> Option<usize> {
    settings.sources.iter().map(|source| source.max_body_bytes).max()
}
