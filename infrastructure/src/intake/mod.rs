//! The repositories that intake writes through. Each writes a whole group in a few multi-row statements.

mod inbox;
mod keys;
mod receipt_log;
mod rejection_keeper;

pub(crate) use self::rejection_keeper::add_to_total;
pub use self::{
    inbox::SqlInbox, keys::SqlNonceRepository, receipt_log::SqlReceiptLogRepository,
    rejection_keeper::SqlRejectionKeeper,
};
