//! Adapts JSON for libyaml, which rejects three valid JSON constructs: surrogate pairs, unescaped control characters
//! and long keys.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use crate::suite::codec::quote_string;
use crate::suite::file::scalar::MAX_IMPLICIT_KEY;

/// Rewrites those constructs if `text` is JSON, preserving line numbers. Any other text is returned unchanged.
pub(super) fn convert_to_yaml(text: &str) -> Cow<'_, str> {
    if serde_json::from_str::<IgnoredAny>(text).is_err() {
        return text.into();
    }
    let (mut yaml, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find('"') {
        let mut strings = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<String>();
        let Some(Ok(string)) = strings.next() else { break };
        let string = quote_string(&string);
        yaml += &rest[..start];
        rest = &rest[start + strings.byte_offset()..];
        if string.len() > MAX_IMPLICIT_KEY && rest.trim_start().starts_with(':') {
            yaml += "? ";
        }
        yaml += &string;
    }
    (yaml + rest).into()
}
