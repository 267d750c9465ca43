//! Normalizes and sanitizes users' text.

use std::borrow::Cow;

use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Composes base characters with their combining marks, as Unicode NFC does: `u` and `¨` become `ü`. Unlike NFC, it
/// preserves singletons such as the ohm sign, which the program under test would not match with an omega.
#[inline]
pub fn normalize_unicode(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        return text.into();
    }
    let is_singleton = |character: char| !is_combining_mark(character) && !character.nfc().eq([character]);
    let segments = text
        .split_inclusive(is_singleton)
        .map(|segment| segment.split_at(segment.trim_end_matches(is_singleton).len()));
    segments.flat_map(|(prefix, singleton)| prefix.nfc().chain(singleton.chars())).collect::<String>().into()
}

/// Returns whether `character` is a control character, a line or paragraph separator, or a noncharacter that XML
/// forbids.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
}

/// Replaces each unprintable character in `text` with a space, so the result is a single line.
pub fn replace_control_characters(text: &str) -> String {
    text.replace(is_unprintable, " ")
}

/// Returns `text` with U+FFFD for each character that XML 1.0 forbids.
pub fn replace_invalid_xml(text: &str) -> String {
    let is_invalid = |character: char| {
        matches!(character, '\0'..' ' | '\u{fffe}' | '\u{ffff}') && !matches!(character, '\t' | '\n' | '\r')
    };
    text.replace(is_invalid, "\u{fffd}")
}
