//! Strict readers of the merged tree.
//!
//! The `config` crate's own conversions take `off` for 0, round fractions and quote the value in their errors. These
//! guess nothing and never quote a value, since a misplaced one may be a secret.

use std::{collections::BTreeMap, ops::RangeInclusive, time::Duration};

use config::{FileFormat, Format, Value, ValueKind};

use super::{SettingsError, did_you_mean, misspelt::Asked};

/// A value and the key that it stands under.
#[derive(Clone)]
pub(super) struct Node {
    key: String,
    value: Value,
    /// Whether the value is part of a list or table that one variable spells out.
    nested: bool,
    asked: Asked,
}

/// A table that holds known keys only.
pub(super) struct Section {
    key: String,
    entries: BTreeMap<String, Node>,
    asked: Asked,
}

impl Node {
    pub(super) fn root(value: Value, asked: Asked) -> Self {
        Self { key: String::new(), value, nested: false, asked }
    }

    /// The variable that gave the value, if the file did not.
    pub(super) fn variable(&self) -> Option<&str> {
        self.value.origin()
    }

    /// Whether variables alone gave the value, or all that is in it.
    pub(super) fn is_from_variables(&self) -> bool {
        first_variable(&self.value).is_some()
    }

    /// Whether the value is the entire text of its variable.
    pub(super) fn is_whole_variable(&self) -> bool {
        self.variable().is_some() && !self.nested
    }

    pub(super) fn kind(&self) -> &ValueKind {
        &self.value.kind
    }

    pub(super) fn key(&self) -> &str {
        &self.key
    }

    pub(super) fn refuse(&self, problem: impl Into<String>) -> SettingsError {
        match first_variable(&self.value) {
            Some(variable) => SettingsError::new(format!("{} (set by {variable})", self.key), problem),
            None => SettingsError::new(&self.key, problem),
        }
    }

    pub(super) fn text(&self) -> Result<&str, SettingsError> {
        match self.kind() {
            ValueKind::String(text) if text.trim().is_empty() => Err(self.refuse("is empty; give it a value")),
            ValueKind::String(text) => Ok(text.trim()),
            _ => Err(self.refuse("must be text in quotes")),
        }
    }

    /// The text as `parse` reads it, which must be as `expected` says.
    pub(super) fn parsed<T>(&self, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T, SettingsError> {
        self.text().ok().and_then(parse).ok_or_else(|| self.refuse(format!("must be {expected}")))
    }

    pub(super) fn whole<T>(&self, range: RangeInclusive<T>) -> Result<T, SettingsError>
    where
        T: TryFrom<i64> + PartialOrd + std::fmt::Display,
    {
        let number = match self.kind() {
            ValueKind::I64(number) => Some(*number),
            ValueKind::String(text) => text.trim().parse().ok(),
            _ => None,
        };
        let number = number.and_then(|number| T::try_from(number).ok()).filter(|number| range.contains(number));
        number.ok_or_else(|| self.refuse(format!("must be a whole number from {} to {}", range.start(), range.end())))
    }

    pub(super) fn flag(&self) -> Result<bool, SettingsError> {
        match self.kind() {
            ValueKind::Boolean(flag) => Ok(*flag),
            _ => self.parsed("true or false", |text| text.to_lowercase().parse().ok()),
        }
    }

    /// The value of the option that the text names, in any letter case.
    pub(super) fn choice<T: Copy>(&self, options: &[(&str, T)]) -> Result<T, SettingsError> {
        let text = self.text()?;
        let chosen = options.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        let hint = || did_you_mean(text, options.iter().map(|(name, _)| *name));
        chosen.map(|(_, value)| *value).ok_or_else(|| self.refuse(format!("is not a known value; {}", hint())))
    }

    /// The items of a list. A variable gives them as a TOML array, or with commas between them.
    pub(super) fn list(&self) -> Result<Vec<Self>, SettingsError> {
        let item = |(index, value)| self.child(format!("{}[{index}]", self.key), value);
        match self.expanded()?.value.kind {
            ValueKind::Array(values) => Ok(values.into_iter().enumerate().map(item).collect()),
            ValueKind::String(text) if self.is_whole_variable() => {
                let origin = self.variable().map(str::to_owned);
                Ok(text.split(',').map(|part| Value::new(origin.as_ref(), part)).enumerate().map(item).collect())
            }
            _ => Err(self.refuse("must be a list in square brackets")),
        }
    }

    /// The items of a list, or a lone value, which is never split at its commas.
    pub(super) fn one_or_list(&self) -> Result<Vec<Self>, SettingsError> {
        let node = self.expanded()?;
        if matches!(node.kind(), ValueKind::Array(_)) { node.list() } else { Ok(vec![node]) }
    }

    /// The entries of a table whose keys the user chooses.
    pub(super) fn entries(&self) -> Result<BTreeMap<String, Self>, SettingsError> {
        let ValueKind::Table(table) = self.expanded()?.value.kind else {
            return Err(self.refuse(format!("must be a table, such as [{}] with its keys below", self.key)));
        };
        Ok(table.into_iter().map(|(name, value)| (name.clone(), self.child(join(&self.key, &name), value))).collect())
    }

    pub(super) fn section(&self, known: &[&str]) -> Result<Section, SettingsError> {
        self.asked.note_keys(&self.key, known);
        let entries = self.entries()?;
        match entries.iter().find(|(name, _)| !known.contains(&name.as_str())) {
            Some((name, node)) => {
                Err(node.refuse(format!("is not a known key; {}", did_you_mean(name, known.iter().copied()))))
            }
            None => Ok(Section { key: self.key.clone(), entries, asked: self.asked.clone() }),
        }
    }

    /// The array or inline table that a variable spells out in TOML; any other value as it is.
    pub(super) fn expanded(&self) -> Result<Self, SettingsError> {
        match (self.kind(), self.variable()) {
            (ValueKind::String(text), Some(variable)) if !self.nested && text.trim_start().starts_with(['[', '{']) => {
                let parsed = FileFormat::Toml.parse(Some(&variable.to_owned()), &format!("value = {text}"));
                let value = parsed.ok().and_then(|mut table| table.remove("value")).ok_or_else(|| {
                    self.refuse("starts like a TOML list or table but is not one; write it as [\"a\"] or { a = \"b\" }")
                })?;
                Ok(self.child(self.key.clone(), value))
            }
            _ => Ok(self.clone()),
        }
    }

    fn child(&self, key: String, value: Value) -> Self {
        Self { key, value, nested: self.variable().is_some(), asked: self.asked.clone() }
    }
}

impl Section {
    pub(super) fn get(&self, name: &str) -> Option<&Node> {
        self.entries.get(name)
    }

    pub(super) fn optional<T>(
        &self,
        name: &str,
        read: impl FnOnce(&Node) -> Result<T, SettingsError>,
    ) -> Result<Option<T>, SettingsError> {
        self.get(name).map(read).transpose()
    }

    pub(super) fn require(&self, name: &str, example: &str) -> Result<&Node, SettingsError> {
        self.get(name).ok_or_else(|| self.refuse(name, format!("is missing; add {name} = {example}")))
    }

    /// The table under this name, which is empty if it is left out.
    pub(super) fn section(&self, name: &str, known: &[&str]) -> Result<Self, SettingsError> {
        if let Some(node) = self.get(name) {
            return node.section(known);
        }
        let key = join(&self.key, name);
        self.asked.note_keys(&key, known);
        Ok(Self { key, entries: BTreeMap::new(), asked: self.asked.clone() })
    }

    /// A key that counts `unit`s.
    pub(super) fn duration(
        &self,
        name: &str,
        unit: Duration,
        range: RangeInclusive<u32>,
    ) -> Result<Option<Duration>, SettingsError> {
        self.optional(name, |node| Ok(unit * node.whole(range)?))
    }

    /// Refuses a key, whether it is set or has its default.
    pub(super) fn refuse(&self, name: &str, problem: impl Into<String>) -> SettingsError {
        match self.get(name) {
            Some(node) => node.refuse(problem),
            None => SettingsError::new(join(&self.key, name), problem),
        }
    }
}

pub(super) const SECOND: Duration = Duration::from_secs(1);
pub(super) const HOUR: Duration = Duration::from_hours(1);
pub(super) const DAY: Duration = Duration::from_hours(24);

fn join(key: &str, name: &str) -> String {
    format!("{key}{}{}", if key.is_empty() { "" } else { "." }, name.escape_debug())
}

/// The variable behind a value, or behind a table that variables alone brought into being.
fn first_variable(value: &Value) -> Option<&str> {
    let all: Option<Vec<&str>> = match &value.kind {
        ValueKind::Table(table) => table.values().map(first_variable).collect(),
        ValueKind::Array(items) => items.iter().map(first_variable).collect(),
        _ => None,
    };
    value.origin().or_else(|| all?.into_iter().min())
}
