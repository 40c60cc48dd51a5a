//! A request to a tenant that does not exist, which its sender must not be able to tell from a wrong secret.

use crate::{
    receipt::Outcome,
    secret::WebhookSecret,
    verification::{Examination, Rejection, RejectionReason, Verdict},
};

/// The steps fail as they would for any tenant, and take as long. Only the receipt's detail says why step 3 did.
pub(super) fn examine(with: impl FnOnce(&[WebhookSecret]) -> Examination) -> Examination {
    let mut examination = with(&[]);
    if let Verdict::Rejected(rejection) = &mut examination.verdict
        && rejection.outcome() == Outcome::SignatureMismatch
    {
        *rejection = Rejection::new(RejectionReason::SignatureMismatch, "the tenant is not known");
    }
    examination
}
