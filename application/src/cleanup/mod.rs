//! Cleanup: deleting what is past its retention, without getting in intake's way.

mod pace;
mod report;
mod use_case;

pub use self::{
    report::{CleanupCounts, CleanupError, CleanupOutcome},
    use_case::CleanupWebhookNoncesUseCase,
};
