//! The repositories behind the operators' questions and changes.

mod backlog;
mod editor;
mod event_search;
mod events;
mod kept;
mod receipts;
mod tallies;

pub use self::{
    editor::SqlEventEditor,
    events::SqlEventHistory,
    kept::{SqlKeptRejectionReader, SqlKeptRejections},
    receipts::SqlReceiptHistory,
    tallies::SqlTallies,
};
