//! The schemes that are compiled in.

use std::{
    cmp::Reverse,
    sync::{Arc, LazyLock},
};

use super::{Scheme, Selector};
use crate::request::Headers;

macro_rules! definitions {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../presets/", $name, ".toml")))),*] };
}

const DEFINITIONS: &[(&str, &str)] = definitions! {
    "recruitment" "timestamped" "timestamped-id" "envelope"
    "ashby" "cal-com" "calendly" "checkr" "greenhouse" "indeed-apply" "lever" "merge" "recruitee" "smartrecruiters"
    "teamtailor"
    "discord" "github" "hubspot" "line" "linear" "mailgun" "meta" "paddle" "sendgrid" "shopify" "slack" "square"
    "standard-webhooks" "stripe" "twilio" "typeform" "zoom"
};

// A test shows that every definition loads.
static PRESETS: LazyLock<Vec<Arc<Scheme>>> = LazyLock::new(|| {
    let load = |(name, text): &(&str, &str)| Scheme::new(name, toml::from_str(text).ok()?).ok();
    DEFINITIONS.iter().filter_map(load).map(Arc::new).collect()
});

impl Scheme {
    /// The built-in scheme of this name.
    pub fn preset(name: &str) -> Option<Arc<Self>> {
        PRESETS.iter().find(|preset| preset.name() == name).cloned()
    }

    /// The names of the built-in schemes: the four contracts, then recruitment providers, then the others.
    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        DEFINITIONS.iter().map(|(name, _)| *name)
    }

    /// A built-in scheme's definition as TOML, to start a scheme of one's own from.
    pub fn preset_text(name: &str) -> Option<&'static str> {
        DEFINITIONS.iter().find(|(own, _)| *own == name).map(|(_, text)| *text)
    }

    /// The presets that these headers' names fit best, if they fit better than this scheme.
    pub(crate) fn likelier_presets(&self, headers: &Headers) -> Vec<&'static str> {
        let is_present = |field: &Selector| field.headers().any(|name| headers.first(name).is_some());
        let fit = |scheme: &Self| {
            is_present(&scheme.definition.signature.from).then(|| {
                let required = || scheme.definition.required_fields().filter(|field| field.is_in_headers());
                let present = required().filter(|field| is_present(field)).count();
                (present, Reverse(required().count() - present))
            })
        };
        let fits: Vec<_> = PRESETS.iter().filter_map(|preset| Some((fit(preset)?, preset.name()))).collect();
        let best = fits.iter().map(|(fit, _)| *fit).max();
        let is_better = best.map(|(present, _)| present) > fit(self).map(|(present, _)| present);
        fits.into_iter().filter(|(fit, _)| is_better && Some(*fit) == best).map(|(_, name)| name).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_preset_loads_and_is_safe() {
        for (name, text) in DEFINITIONS {
            let definition = toml::from_str(text).unwrap_or_else(|error| panic!("{name}: {error}"));
            Scheme::new(name, definition).unwrap_or_else(|error| panic!("{name}: {error}"));
        }
    }

    #[test]
    fn every_file_in_the_folder_is_a_preset() {
        for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/presets")).unwrap() {
            let path = file.unwrap().path();
            assert!(Scheme::preset(path.file_stem().unwrap().to_str().unwrap()).is_some(), "{}", path.display());
        }
    }
}
