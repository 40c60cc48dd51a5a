//! The places that settings come from, merged into one tree.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    io,
    path::{Path, PathBuf},
};

use config::{Config, ConfigError, File, FileFormat, Source};

use super::{SettingsError, misspelt::Asked, node::Node, overrides};

/// The text of the settings, and the variables around it.
#[derive(Default)]
pub(super) struct Layers {
    file: Option<PathBuf>,
    folder: PathBuf,
    text: String,
    variables: BTreeMap<String, OsString>,
    overridable: bool,
    asked: Asked,
}

impl Layers {
    pub(super) fn of_process(file: Option<&Path>) -> Result<Self, SettingsError> {
        let Some(file) = file else {
            return Ok(Self::of_text_and_variables("", process_variables()));
        };
        let refuse = |error: io::Error| SettingsError::new(file.display().to_string(), unreadable(&error));
        let text = std::fs::read_to_string(file).map_err(refuse)?;
        let folder = std::path::absolute(file).map_err(refuse)?.parent().map(Path::to_owned).unwrap_or_default();
        Ok(Self { file: Some(file.to_owned()), folder, ..Self::of_text_and_variables(&text, process_variables()) })
    }

    pub(super) fn of_text(text: &str) -> Self {
        Self { overridable: false, ..Self::of_text_and_variables(text, process_variables()) }
    }

    pub(super) fn of_text_and_variables(text: &str, variables: BTreeMap<String, OsString>) -> Self {
        Self { text: text.trim_start_matches('\u{feff}').to_owned(), variables, overridable: true, ..Self::default() }
    }

    pub(super) fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The path as seen from the settings file, so that a command finds the same files from any working directory.
    pub(super) fn resolve(&self, path: &str) -> PathBuf {
        self.folder.join(path)
    }

    pub(super) fn variable(&self, name: &str) -> Option<&OsString> {
        self.asked.note_variable(name);
        self.variables.get(name)
    }

    /// Refuses a variable that was meant as an override and is none. Call it once every key has been read.
    pub(super) fn refuse_misspelt(&self) -> Result<(), SettingsError> {
        if self.overridable { self.asked.refuse_misspelt(&self.variables) } else { Ok(()) }
    }

    /// The file's tree with the overrides applied.
    ///
    /// Overrides are set one by one rather than through `config::Environment`, which would miss keys that hold `-` or
    /// capitals, and would not remember which variable a value came from.
    pub(super) fn merge(&self) -> Result<Node, SettingsError> {
        let refuse = |error| self.malformed(error);
        let file = File::from_str(&self.text, FileFormat::Toml);
        let mut builder = Config::builder().add_source(file.clone());
        if self.overridable {
            for (key, value) in overrides::collect(&self.variables, &file.collect().map_err(refuse)?)? {
                builder = builder.set_override(key, value).map_err(refuse)?;
            }
        }
        Ok(Node::root(builder.build().map_err(refuse)?.cache, self.asked.clone()))
    }

    /// Gives the position but not the line itself, which the parser's own message would quote, password and all.
    fn malformed(&self, error: ConfigError) -> SettingsError {
        let file = self.file.as_ref().map_or_else(|| "the settings".to_owned(), |file| file.display().to_string());
        let ConfigError::FileParse { cause, .. } = &error else {
            return SettingsError::new(file, error.to_string());
        };
        let Some(syntax) = cause.downcast_ref::<toml::de::Error>() else {
            return SettingsError::new(file, format!("is not valid TOML: {cause}"));
        };
        let offset = syntax.span().map_or(0, |span| span.start);
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
        let mend = match self.text.lines().nth(line - 1).unwrap_or_default() {
            text if text.contains(['“', '”', '‘', '’']) => "; replace the curly quotes with straight ones",
            text if text.contains('\u{a0}') => "; replace the no-break spaces with plain ones",
            text if text.starts_with("```") => "; remove the lines of backticks around the settings",
            text if text.contains('\0') => "; save the file as UTF-8",
            text if text.contains('\\') => "; put text that holds backslashes in single quotes",
            _ => "",
        };
        SettingsError::new(
            format!("{file}, line {line}, column {column}"),
            format!("is not valid TOML: {}{mend}", syntax.message()),
        )
    }
}

/// What to tell a person whose text file could not be read.
pub(super) fn unreadable(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::InvalidData => "is not UTF-8 text; save it as UTF-8".to_owned(),
        _ => format!("cannot be read: {error}; check its path and permissions"),
    }
}

fn process_variables() -> BTreeMap<String, OsString> {
    std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value))).collect()
}
