//! Tenants: the customers of one source, each with secrets of its own.

mod document;
mod gateway;
mod ports;
mod secrets;

pub use self::{
    gateway::{Secrets, WebhookTenantGateway},
    ports::{TenantReader, TenantRepository},
    secrets::{InvalidTenant, SecretRecord, Tenant, TenantRecord},
};
