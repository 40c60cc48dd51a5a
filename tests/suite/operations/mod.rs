//! Querying, explaining, recovering, replaying and erasing.

mod api;
mod commands;
mod docs;
mod erase;
mod incident;
mod listing;
mod overview;
mod recover;
mod replay;
mod rig;
