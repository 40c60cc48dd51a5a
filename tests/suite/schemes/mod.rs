//! Signature schemes: steps 1 to 3, identity, handshakes, diagnosis, and the commands around them.

mod commands;
mod contracts;
mod custom;
mod diagnosis;
mod docs;
mod fields;
mod fixture;
mod handshakes;
mod headers;
mod presets;
mod properties;
mod senders;
mod served;
mod shifting;
