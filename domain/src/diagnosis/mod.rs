//! The likely cause of a rejection.
