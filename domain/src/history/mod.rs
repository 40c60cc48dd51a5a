//! What operators ask about receipts and events, the answers they get, and the ports that give them.

mod filter;
mod overview;
mod page;
mod period;
mod ports;
mod records;
mod recovery;
mod selection;
mod stats;

pub use self::{
    filter::{EventFilter, ReceiptFilter, is_rejection},
    overview::{Backlog, Bucket, Overview, SourceOverview, Tally, Window, floor_time},
    page::{Keyed, Page, Paging},
    period::Period,
    ports::{EventEditor, EventHistory, ReceiptHistory, TallyRepository},
    records::{AttemptRecord, EventBody, EventDetail, EventState, Obstacle},
    recovery::Recovery,
    selection::{Erasure, Needle, Selection, claimed_subject},
    stats::{Dimension, Grouping, StatsRow},
};
