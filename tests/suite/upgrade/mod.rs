//! Upgrading databases that release 0.1.0 wrote.

mod fixture;
mod interrupted;
mod rolling;
mod stored;
