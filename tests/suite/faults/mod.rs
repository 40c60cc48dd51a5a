//! Crashes, outages and hostile senders, checked against what the senders were told.

mod crashes;
mod floods;
mod harness;
mod outages;
mod senders;
mod shutdown;
