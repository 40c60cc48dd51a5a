//! Crashes, outages and hostile senders, checked against what the senders were told.

mod crashes;
mod crowd;
mod floods;
mod harness;
mod outages;
mod senders;
mod shutdown;
mod uploads;
