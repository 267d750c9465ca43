//! Values as plain text: command-line arguments, program output and log fields.

use super::cell::Cell;
use super::error::ValueError;
use crate::base::source::{normalize_unicode, truncate_text};
use crate::lang::spec::Type;

/// Parses `true`, `1`, `T`, `yes`, `Y`, `on` and their negations, case-insensitively.
#[inline]
pub fn parse_bool(text: &str) -> Option<bool> {
    let is_one_of = |keywords: [&str; 3]| keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(text));
    match text.as_bytes() {
        [b'1' | b't' | b'T' | b'y' | b'Y'] | b"true" => Some(true),
        [b'0' | b'f' | b'F' | b'n' | b'N'] | b"false" => Some(false),
        _ if is_one_of(["true", "yes", "on"]) => Some(true),
        _ if is_one_of(["false", "no", "off"]) => Some(false),
        _ => None,
    }
}

/// Returns the index of `text` in `names`. An exact match has priority; a case-insensitive one must be unique.
pub(super) fn find_member<'a>(names: impl Iterator<Item = &'a str> + Clone, text: &str) -> Result<usize, ValueError> {
    let text = &*normalize_unicode(text);
    let find_exact = |text: &str| names.clone().position(|name| name == text);
    let find_case_insensitive = || {
        let fold_case = |text: &str| text.trim().to_lowercase().replace('\u{a0}', " ");
        let folded_text = fold_case(text);
        let mut matches = names.clone().enumerate().filter(|(_, name)| fold_case(name) == folded_text);
        matches.next().filter(|_| matches.next().is_none()).map(|(index, _)| index)
    };
    find_exact(text).or_else(|| find_exact(text.trim())).or_else(find_case_insensitive).ok_or_else(|| {
        ValueError::UnknownMember {
            text: truncate_text(text),
            members: truncate_text(&names.collect::<Vec<_>>().join(", ")),
        }
    })
}

/// Parses `text` for a column that has no declaration. `ty` is its inferred type, whose enum accepts any text.
pub fn parse_untyped_cell(ty: &Type, text: &str) -> Result<Cell, ValueError> {
    match ty {
        Type::Bool => parse_bool(text).map(Cell::Bool).ok_or_else(|| ValueError::InvalidBool(truncate_text(text))),
        Type::Int(_) | Type::Real(_) => {
            text.parse().map(Cell::Number).map_err(|error| ValueError::from_number_error(text, error))
        }
        Type::Enum(_) => Ok(Cell::Text(normalize_unicode(text).into())),
    }
}

/// Formats the integer code of `cell`: 0 or 1 for a Boolean, and the index in `members` for an enum member.
/// Returns `None` if it has no such code.
pub fn format_integer(cell: &Cell, members: &[String]) -> Option<String> {
    match cell {
        Cell::Missing => None,
        Cell::Bool(boolean) => Some(u8::from(*boolean).to_string()),
        Cell::Number(number) => number.is_integer().then(|| number.to_string()),
        Cell::Text(text) => members.iter().position(|member| member == text).map(|index| index.to_string()),
    }
}
