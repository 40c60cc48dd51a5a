//! The domain's gateways, filled from the settings.

mod live_secret;
mod policy;
mod secrets;

pub use self::{live_secret::LiveSecret, policy::SettingsPolicyGateway, secrets::SettingsSecretGateway};
