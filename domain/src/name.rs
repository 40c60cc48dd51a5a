//! The names that people choose. One rule holds for all, so that each is safe in a path, a header and a metric.

/// Text that is not a name.
#[derive(Debug, thiserror::Error)]
#[error("a {0}'s name is 1 to 64 ASCII letters, digits, `-` or `_`")]
pub struct InvalidName(&'static str);

/// The longest name.
pub const MAX_BYTES: usize = 64;

/// `what` is the kind of thing that is named.
pub(crate) fn check(text: &str, what: &'static str) -> Result<(), InvalidName> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    let is_valid = (1..=MAX_BYTES).contains(&text.len()) && text.bytes().all(allowed);
    if is_valid { Ok(()) } else { Err(InvalidName(what)) }
}

/// Declares the type of one kind of name.
macro_rules! name {
    ($type:ident, $what:literal) => {
        #[doc = concat!("A ", $what, "'s name: 1 to 64 ASCII letters, digits, `-` or `_`.")]
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub struct $type(std::sync::Arc<str>);

        impl $type {
            /// The longest name.
            pub const MAX_BYTES: usize = $crate::name::MAX_BYTES;

            /// The name as text.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::name::InvalidName;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $crate::name::check(text, $what).map(|()| Self(text.into()))
            }
        }

        impl std::borrow::Borrow<str> for $type {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(&self.0)
            }
        }
    };
}
pub(crate) use name;
