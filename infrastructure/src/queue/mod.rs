//! The event queue's repository.
