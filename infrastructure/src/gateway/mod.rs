//! The secret and policy gateways that read the settings.
