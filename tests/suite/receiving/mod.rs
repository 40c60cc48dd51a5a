//! The receiving use case and its storage, in process and on a clock that the tests move.

mod deadline;
mod fixture;
mod groups;
mod hostile;
mod lanes;
mod overload;
mod schema;
mod time;
mod transactions;
mod trips;
