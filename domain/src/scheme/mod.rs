//! Signature schemes, as data for one verifier.

mod adjustments;
mod boundaries;
mod checked;
mod definition;
mod error;
mod identity_checks;
mod identity_rules;
mod kept_context;
mod path;
mod pattern;
mod presets;
mod rules;
mod safety;
mod selector;
mod sensitive;
mod summary;
mod template;

pub use adjustments::Adjustments;
pub use checked::Scheme;
pub use definition::SchemeDefinition;
pub use error::SchemeError;
pub use identity_rules::{DigestRule, EqualBodies, SampleRule};
pub(crate) use kept_context::KEPT_CONTEXT_BYTES;
pub use pattern::Pattern;
pub use rules::*;
pub(crate) use selector::Place;
pub use selector::Selector;
pub use sensitive::Sensitive;
pub use summary::SchemeSummary;
pub(crate) use template::Part;
pub use template::Template;
