//! Lenient JSON parsing for program output and hand-edited files.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{normalize_unicode, truncate_text};

/// Matches a comment or code fence line (group 1), or `NaN` or `Infinity`, which Python and JavaScript emit (group 2).
const EXTENSION_PATTERN: &str = r"(?m)(^[ \t]*(?:#|//|```).*)|(-?(?:NaN|Infinity))";

/// A JSON object with raw values, which preserves number precision and duplicate keys.
pub struct RawObject<'t>(pub Vec<(String, &'t RawValue)>);

impl<'t> Deserialize<'t> for RawObject<'t> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<RawObject<'t>, D::Error> {
        deserializer.deserialize_map(RawObject(Vec::new()))
    }
}

impl<'t> Visitor<'t> for RawObject<'t> {
    type Value = RawObject<'t>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'t>>(mut self, mut map: M) -> Result<RawObject<'t>, M::Error> {
        while let Some((key, value)) = map.next_entry::<String, _>()? {
            self.0.push((if key.is_ascii() { key } else { normalize_unicode(&key).into() }, value));
        }
        Ok(self)
    }
}

/// Decodes `text` if it is a JSON string; otherwise returns it trimmed.
pub fn unquote_string(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    let string = text.starts_with('"').then(|| serde_json::from_str(text).ok()).flatten();
    string.map_or(Cow::Borrowed(text), Cow::Owned)
}

/// Converts `text` to standard JSON: empties comment and code fence lines, and quotes `NaN` and `Infinity`.
pub fn normalize_json(text: &str) -> Cow<'_, str> {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let extension_or_string = format!(r#"{EXTENSION_PATTERN}|"(?:[^"\\\n]|\\.)*""#);
        [EXTENSION_PATTERN, &extension_or_string].map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let may_have_extension = ["#", "//", "```", "NaN", "Infinity"].iter().any(|marker| text.contains(marker));
    if !may_have_extension || !PATTERNS[0].is_match(text) {
        return text.into();
    }
    PATTERNS[1].replace_all(text, |captures: &Captures<'_>| match (captures.get(1), captures.get(2)) {
        (Some(_), _) => String::new(),
        (_, Some(number)) => format!("\"{}\"", number.as_str()),
        _ => captures[0].to_owned(),
    })
}

/// Returns whether the first value in `text`, after any comments, is an object or an array of objects.
pub fn starts_with_object(text: &str) -> bool {
    let mut content = text.lines().map(normalize_json).filter(|line| !["", "["].contains(&line.trim()));
    content.next().is_some_and(|line| line.trim_start().trim_start_matches('[').trim_start().starts_with('{'))
}

/// Calls `visit_entry` with the text and line number of each top-level value, or of each element if it is an array.
pub fn for_each_entry<E>(
    text: &str,
    make_error: impl Fn(u64, String) -> E,
    mut visit_entry: impl FnMut(&str, u64) -> Result<(), E>,
) -> Result<(), E> {
    let text = normalize_json(text);
    let (mut line, mut counted_offset) = (1, 0);
    for value in serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>() {
        let entries = value.and_then(|value| match value.get().starts_with('[') {
            true => serde_json::from_str(value.get()),
            false => Ok(vec![value]),
        });
        for entry in entries.map_err(|error| make_error(error.line() as u64, format_json_error(&error)))? {
            let offset = entry.get().as_ptr().addr() - text.as_ptr().addr();
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted_offset..offset]).count() as u64;
            counted_offset = offset;
            visit_entry(entry.get(), line)?;
        }
    }
    Ok(())
}

/// Formats `error` without its line and column.
pub fn format_json_error(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let cause = match message.split(" at line ").next().unwrap_or_default() {
        _ if error.is_eof() => "unexpected end of input",
        "recursion limit exceeded" => "the nesting depth exceeds 128",
        "expected value" => "expected a value (missing value, missing double quotes or trailing comma)",
        "key must be a string" => "expected a key (missing double quotes or trailing comma)",
        cause => &truncate_text(cause.trim_start_matches("invalid type: ")),
    };
    format!("invalid JSON record: {cause}")
}
