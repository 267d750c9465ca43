//! Parses localized numbers, such as `1,234.5`, `1.234,5`, `1 234,5` and `1'234.5`.

use crate::base::number::{Number, NumberError};

/// The decimal separator. The other character may be a thousands separator.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum DecimalSeparator {
    Point,
    Comma,
}

/// The result of parsing a text with both decimal separators.
pub(super) enum ParsedNumber {
    /// The only possible value, and the decimal separator that the text implies, if any.
    Unambiguous(Number, Option<DecimalSeparator>),
    /// The value depends on the decimal separator, as with `1,234`.
    Ambiguous { point: Number, comma: Number },
}

/// Whether `text` ends in a point and three digits, the only case in which a plain number is ambiguous.
pub(super) fn may_group_with_point(text: &str) -> bool {
    text.len() > 4 && text.as_bytes()[text.len() - 4] == b'.'
}

pub(super) fn parse_number(text: &str) -> Result<ParsedNumber, NumberError> {
    if let Ok(integer) = text.parse::<i64>() {
        return Ok(ParsedNumber::Unambiguous(integer.into(), None));
    }
    if !may_group_with_point(text)
        && let Ok(number) = text.parse()
    {
        return Ok(ParsedNumber::Unambiguous(number, text.contains('.').then_some(DecimalSeparator::Point)));
    }
    let text = text.replace('\u{2212}', "-");
    match (parse_with_separators(&text, '.', ','), parse_with_separators(&text, ',', '.')) {
        (Ok(point), Ok(comma)) if point == comma => Ok(ParsedNumber::Unambiguous(point, None)),
        (Ok(point), Ok(comma)) => Ok(ParsedNumber::Ambiguous { point, comma }),
        (Ok(number), Err(_)) => Ok(ParsedNumber::Unambiguous(number, Some(DecimalSeparator::Point))),
        (Err(_), Ok(number)) => Ok(ParsedNumber::Unambiguous(number, Some(DecimalSeparator::Comma))),
        (Err(error), Err(_)) => Err(error),
    }
}

fn parse_with_separators(
    text: &str,
    decimal_separator: char,
    thousands_separator: char,
) -> Result<Number, NumberError> {
    let (integer_part, fraction) =
        text.split_once(decimal_separator).map_or((text, None), |(integer_part, rest)| (integer_part, Some(rest)));
    let digits = integer_part.trim_start_matches(['-', '+']);
    let mut normalized = integer_part[..integer_part.len() - digits.len()].to_owned();
    let groups: Vec<&str> =
        digits.split([thousands_separator, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’']).collect();
    let has_valid_groups = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
    if groups.len() > 1 && !has_valid_groups {
        return Err(NumberError::Malformed);
    }
    normalized.extend(groups);
    normalized.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
    normalized.parse()
}

/// The decimal separators that the numbers of a table imply.
pub(super) struct SeparatorEvidence {
    /// The default decimal separator for the file's field separator.
    default_separator: Option<DecimalSeparator>,
    has_point: bool,
    has_comma: bool,
}

impl SeparatorEvidence {
    /// A `separator` of `;` has no default, because spreadsheet programs use it in locales with a decimal comma.
    pub(super) fn new(separator: Option<u8>) -> SeparatorEvidence {
        SeparatorEvidence {
            default_separator: (separator != Some(b';')).then_some(DecimalSeparator::Point),
            has_point: false,
            has_comma: false,
        }
    }

    /// Records the decimal separator that `text` implies. `is_integer` is whether its column has an integer type.
    pub(super) fn add_number(&mut self, text: &str, is_integer: bool) {
        let separator = match parse_number(text) {
            Ok(ParsedNumber::Unambiguous(_, separator)) => separator,
            Ok(ParsedNumber::Ambiguous { point, .. }) if is_integer && !point.is_integer() => {
                // If the default is a point, 19.999 in an integer column is an error, not 19999.
                self.default_separator.is_none().then_some(DecimalSeparator::Comma)
            }
            Ok(ParsedNumber::Ambiguous { comma, .. }) if is_integer && !comma.is_integer() => {
                Some(DecimalSeparator::Point)
            }
            _ => None,
        };
        self.has_point |= separator == Some(DecimalSeparator::Point);
        self.has_comma |= separator == Some(DecimalSeparator::Comma);
    }

    /// Returns `point` or `comma`, the two values of the ambiguous `text`. Fails unless the table implies one
    /// separator.
    pub(super) fn resolve_ambiguity(&self, text: &str, point: Number, comma: Number) -> Result<Number, String> {
        match (self.has_point, self.has_comma) {
            (true, false) => Ok(point),
            (false, true) => Ok(comma),
            (false, false) if self.default_separator.is_some() && text.contains('.') => Ok(point),
            _ => {
                let (digits, separator_name) =
                    (text.replace(['.', ','], ""), if text.contains('.') { "point" } else { "comma" });
                let ambiguity = format!("the {separator_name} in `{text}` may be a decimal or a thousands separator");
                Err(format!("{ambiguity}, and the other numbers do not determine which; write {text}0 or {digits}"))
            }
        }
    }
}
