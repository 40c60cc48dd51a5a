//! `[schemes.NAME]`: the user's own schemes, and the look-up of a scheme by name.

use std::{collections::BTreeMap, sync::Arc};

use config::ValueKind;
use hookproof_domain::scheme::{Scheme, SchemeDefinition};

use super::{
    SettingsError, did_you_mean,
    error::nearest,
    node::{Node, Section},
};

pub(super) fn read(root: &Section) -> Result<BTreeMap<String, Arc<Scheme>>, SettingsError> {
    let tables = root.optional("schemes", Node::entries)?.unwrap_or_default();
    tables.iter().map(|(name, node)| Ok((name.clone(), Arc::new(define(name, node)?)))).collect()
}

/// The scheme of this name, or what to tell the person who asked for it.
pub(super) fn find(name: &str, custom: &BTreeMap<String, Arc<Scheme>>) -> Result<Arc<Scheme>, String> {
    custom.get(name).cloned().or_else(|| Scheme::preset(name)).ok_or_else(|| {
        let mut names: Vec<&str> = Scheme::preset_names().collect();
        names.extend(custom.keys().map(String::as_str));
        match nearest(name, names) {
            Some(near) => format!("there is no scheme `{}`; did you mean `{near}`?", name.escape_debug()),
            None => "is not a known scheme; `hookproof schemes` lists them, and [schemes.NAME] defines one".to_owned(),
        }
    })
}

fn define(name: &str, node: &Node) -> Result<Scheme, SettingsError> {
    if Scheme::preset(name).is_some() {
        return Err(node.refuse("has the name of a built-in scheme; give it another"));
    }
    let definition: SchemeDefinition = serde_path_to_error::deserialize(as_toml(node)?).map_err(|error| {
        let key = format!("{}.{}", node.key(), error.path());
        SettingsError::new(key.trim_end_matches('.'), with_hint(error.inner().message()))
    })?;
    Scheme::new(name, definition).map_err(|error| node.refuse(error.to_string()))
}

/// Presets are read by the `toml` crate, and going through it here gives a user's scheme exactly their form.
fn as_toml(node: &Node) -> Result<toml::Value, SettingsError> {
    Ok(match node.kind() {
        ValueKind::Table(_) => {
            let entries = node.entries()?.into_iter().map(|(name, node)| Ok((name, as_toml(&node)?)));
            toml::Value::Table(entries.collect::<Result<_, SettingsError>>()?)
        }
        ValueKind::Array(_) => toml::Value::Array(node.list()?.iter().map(as_toml).collect::<Result<_, _>>()?),
        ValueKind::Boolean(flag) => (*flag).into(),
        ValueKind::I64(number) => (*number).into(),
        ValueKind::String(text) if node.is_whole_variable() => text.parse().unwrap_or_else(|_| text.as_str().into()),
        ValueKind::String(text) => text.as_str().into(),
        _ => return Err(node.refuse("must be text, a whole number, true or false")),
    })
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`", and withholds a value of the wrong type.
fn with_hint(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (message.split(" `").next(), quoted.next(), message.rsplit_once(", expected ")) {
        (Some("unknown field"), Some(name), _) => format!("is not a known key; {}", did_you_mean(name, quoted)),
        (Some("unknown variant"), Some(name), _) => format!("is not a known value; {}", did_you_mean(name, quoted)),
        (Some("missing field"), Some(name), _) => format!("lacks the key `{name}`; add it"),
        (_, _, Some((_, expected))) if message.starts_with("invalid ") => format!("must be {expected}"),
        _ => message.to_owned(),
    }
}
