//! Crashes, outages and hostile senders, checked against what the senders were told.

mod harness;
