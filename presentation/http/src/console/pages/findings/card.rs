//! The layout of one finding.

use hookproof_application::operations::Urgency;
use maud::{Markup, html};

pub(super) struct Card {
    pub(super) title: Markup,
    /// How many, and since when, as list items.
    pub(super) extent: Markup,
    /// Why, and what to do.
    pub(super) cause: Markup,
}

impl Card {
    pub(super) fn show(self, urgency: Urgency) -> Markup {
        html! {
            li.bad[urgency == Urgency::High].warn[urgency == Urgency::Medium] {
                div { h3 { (self.title) } ul { (self.extent) } }
                div { (self.cause) }
            }
        }
    }
}
