//! The repositories behind the operators' questions and changes.

mod backlog;
mod counting;
mod editor;
mod event_search;
mod events;
mod receipts;
mod tallies;

pub use self::{editor::SqlEventEditor, events::SqlEventHistory, receipts::SqlReceiptHistory, tallies::SqlTallies};
