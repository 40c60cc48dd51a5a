//! Querying, explaining, recovering, replaying and erasing.

mod api;
mod commands;
mod credentials;
mod docs;
mod erase;
mod incident;
mod listing;
mod mistakes;
mod overview;
mod recover;
mod replay;
mod rig;
mod room;
