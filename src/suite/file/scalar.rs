//! Formats keys and note scalars so that YAML 1.1, YAML 1.2 and JSON parsers all read the same value.

use serde::de::IgnoredAny;

use super::note::NoteScalar;
use crate::suite::codec::{needs_escape, quote_string};

/// YAML requires the explicit key indicator `?` for a key of more than 1,024 characters, which a cause can have.
pub(super) const MAX_IMPLICIT_KEY: usize = 1_000;

/// Plain scalars that YAML 1.1 or 1.2 resolves to a Boolean or to null.
const RESERVED_SCALARS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

/// Formats `text` as a plain YAML scalar if that is safe, and as a quoted string otherwise.
pub(super) fn format_plain_string(text: &str) -> String {
    let is_safe = text.starts_with(char::is_alphabetic)
        && text.chars().all(|character| character.is_alphanumeric() || matches!(character, '_' | '-' | '.' | '/'))
        && !RESERVED_SCALARS.iter().any(|reserved| reserved.eq_ignore_ascii_case(text));
    if is_safe { text.to_owned() } else { quote_string(text) }
}

impl NoteScalar {
    /// Formats the scalar for a flow collection. A plain scalar that is unsafe there is always a string, so quoting it
    /// preserves its value.
    pub(super) fn to_yaml(&self) -> String {
        let text = self.text.as_str();
        let is_safe = !text.contains(|character| needs_escape(character) || ",[]{}?#".contains(character))
            && !text.contains(": ")
            && !text.ends_with([':', '-'])
            && !text.starts_with(':');
        match text {
            "" if self.is_plain => "null".to_owned(),
            _ if self.is_plain && is_safe => text.to_owned(),
            _ => quote_string(text),
        }
    }

    /// Formats the scalar as JSON. A plain scalar that is valid JSON keeps its spelling; any other becomes a string.
    pub(super) fn to_json(&self) -> String {
        match self.text.as_str() {
            "" | "~" if self.is_plain => "null".to_owned(),
            text if self.is_plain && serde_json::from_str::<IgnoredAny>(text).is_ok() => text.to_owned(),
            text => quote_string(text),
        }
    }
}
