//! Cells as scalars of a suite file. The output is valid YAML 1.1, YAML 1.2 and JSON, with the same value in each.

use std::borrow::Cow;
use std::fmt::Write;

use super::cell::Cell;
use crate::base::number::NumberError;
use crate::base::source::is_unprintable;

/// Whether the plain (unquoted) scalar `text` is null.
pub fn is_yaml_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

/// Parses a scalar. A quoted one is always text, and so is a plain `yes` or `off` until [`Cell::to_value`] types it.
#[inline]
pub fn parse_yaml_scalar(text: Cow<'_, str>, is_plain: bool) -> Result<Cell, NumberError> {
    Ok(match &*text {
        _ if !is_plain => Cell::Text(text.into()),
        "true" | "True" | "TRUE" => Cell::Bool(true),
        "false" | "False" | "FALSE" => Cell::Bool(false),
        _ if is_yaml_null(&text) => Cell::Missing,
        _ => match text.parse() {
            Ok(number) => Cell::Number(number),
            Err(NumberError::Malformed) => Cell::Text(text.into()),
            Err(error @ NumberError::TooLarge) => return Err(error),
        },
    })
}

/// Appends `cell` to `out` as a scalar. The inverse of [`parse_yaml_scalar`].
#[inline]
pub fn write_yaml_scalar(out: &mut String, cell: &Cell) {
    match cell {
        Cell::Missing => out.push_str("null"),
        Cell::Bool(boolean) => out.push_str(if *boolean { "true" } else { "false" }),
        Cell::Number(number) => _ = write!(out, "{number}"),
        Cell::Text(text) => out.push_str(&quote_string(text)),
    }
}

/// Whether YAML forbids an unescaped `character`, treats it as a line break, or strips it.
pub fn needs_escape(character: char) -> bool {
    is_unprintable(character) || character == '\u{feff}'
}

/// Formats `text` as a JSON string that is also valid YAML, which requires more escapes than serde_json writes.
pub fn quote_string(text: &str) -> String {
    let json = serde_json::to_string(text).expect("a string always serializes");
    if !json.contains(needs_escape) {
        return json;
    }
    let escape = |character: char| match needs_escape(character) {
        true => format!("\\u{:04x}", character as u32),
        false => character.to_string(),
    };
    json.chars().map(escape).collect()
}
