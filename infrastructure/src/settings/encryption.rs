//! `[encryption]`.

use super::{
    SecretRef, SettingsError,
    layers::Layers,
    node::{Node, Section},
};

/// The keys of what is stored encrypted. The [codec](crate::encryption::Codec) reads them.
#[derive(Debug, Clone)]
pub struct EncryptionSettings {
    /// The first encrypts, and all decrypt. Without any, nothing is encrypted.
    pub keys: Vec<SecretRef>,
}

impl EncryptionSettings {
    pub(super) fn read(root: &Section, layers: &Layers) -> Result<Self, SettingsError> {
        let keys = |node: &Node| match node.one_or_list()? {
            items if items.is_empty() => Err(node.refuse("is empty; name a key, or remove it")),
            items => items.iter().map(|item| SecretRef::read(item, layers)).collect(),
        };
        let keys = root.section("encryption", &["keys"])?.optional("keys", keys)?;
        Ok(Self { keys: keys.unwrap_or_default() })
    }
}
