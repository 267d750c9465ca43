//! Escapes user text for Markdown, XML and CSV.

use quick_xml::events::attributes::Attribute;

use crate::base::source::replace_invalid_xml;
use crate::suite::codec::escape_formula;

/// Escapes `text` for a Markdown paragraph, heading or table cell.
pub(super) fn escape_markdown(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let mut out = String::new();
    for (index, &character) in characters.iter().enumerate() {
        let is_within_word = index > 0
            && characters[index - 1].is_alphanumeric()
            && characters.get(index + 1).is_some_and(|next| next.is_alphanumeric());
        let opens_block = characters[..index].iter().all(char::is_ascii_digit) && "+-.)".contains(character);
        match character {
            '_' if is_within_word => out.push(character),
            _ if opens_block || "\\`*_[]<>|&~#$!".contains(character) => out.extend(['\\', character]),
            _ if character.is_control() => out.push(' '),
            _ => out.push(character),
        }
    }
    out
}

/// Like [`escape_markdown`], but preserves the code spans between backticks.
pub(super) fn escape_prose(text: &str) -> String {
    let parts: Vec<&str> = text.split('`').collect();
    // A code span has no escape sequences, and `|` would terminate a table cell.
    let is_safe = |part: &&str| {
        !part.is_empty()
            && !part.contains(|character: char| character.is_control() || character == '|' || character == '\\')
    };
    let inner_parts = parts.get(1..parts.len() - 1).unwrap_or_default();
    if parts.len().is_multiple_of(2) || !inner_parts.iter().all(is_safe) {
        return escape_markdown(text);
    }
    let escape_part =
        |(index, part): (usize, &&str)| if index % 2 == 1 { format!("`{part}`") } else { escape_markdown(part) };
    parts.iter().enumerate().map(escape_part).collect()
}

/// Escapes `text` for XML or HTML element content or a quoted attribute value.
pub(super) fn escape_xml(text: &str) -> String {
    Attribute::from(("", replace_invalid_xml(text).as_str())).value.into_owned()
}

/// Formats `text` as a quoted CSV field, escaped against formula injection.
pub(super) fn quote_csv_field(text: &str) -> String {
    let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
    writer.write_record([escape_formula(text)]).expect("writing to a Vec cannot fail");
    let record = String::from_utf8(writer.into_inner().expect("writing to a Vec cannot fail"))
        .expect("the field is valid UTF-8");
    record.trim_end().to_owned()
}
