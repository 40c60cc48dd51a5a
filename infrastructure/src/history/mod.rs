//! The repositories behind the operators' questions and changes.

mod backlog;
mod by_status;
mod conditions;
mod counting;
mod editor;
mod event_search;
mod events;
mod latest;
mod receipts;
mod states;
mod tallies;

pub use self::{editor::SqlEventEditor, events::SqlEventHistory, receipts::SqlReceiptHistory, tallies::SqlTallies};
