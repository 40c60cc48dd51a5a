//! A request to a tenant that does not exist, which its sender must not be able to tell from a wrong secret.

use std::sync::LazyLock;

use crate::{
    receipt::Outcome,
    secret::WebhookSecret,
    verification::{Examination, Rejection, RejectionReason, Verdict},
};

/// Nobody knows it. Its digits are a key as text, as hex and as base64, so the body is hashed as for a real one.
static DECOY: LazyLock<[WebhookSecret; 1]> =
    LazyLock::new(|| [WebhookSecret::new("", hex::encode(rand::random::<[u8; 32]>()))]);

/// The steps fail as they would for any tenant. Only the receipt's detail says why step 3 did.
pub(super) fn examine(with: impl FnOnce(&[WebhookSecret]) -> Examination) -> Examination {
    let mut examination = with(&*DECOY);
    if let Verdict::Rejected(rejection) = &mut examination.verdict
        && rejection.outcome() == Outcome::SignatureMismatch
    {
        *rejection = Rejection::new(RejectionReason::SignatureMismatch, "the tenant is not known");
    }
    examination
}
