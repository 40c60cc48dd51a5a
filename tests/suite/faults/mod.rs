//! Crashes, outages and hostile senders, checked against what the senders were told.

mod crashes;
mod crowd;
mod embedded;
mod floods;
mod harness;
mod outages;
mod searches;
mod senders;
mod sessions;
mod shutdown;
mod uploads;
