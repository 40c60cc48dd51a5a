//! Tenants.

mod apart;
mod changes;
mod commands;
mod console;
mod embedded;
mod floods;
pub mod rig;
