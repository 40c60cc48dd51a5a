//! Reloading the settings.

mod changes;
mod lasting;
mod refusals;
mod repeated;
mod rig;
mod under_way;
