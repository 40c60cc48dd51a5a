//! The repositories of cleanup.
