//! Formats template values as literals of each target language. Strings are escaped, so user text cannot inject code.

use std::fmt::Write;

use minijinja::value::ValueKind;
use minijinja::{Error, ErrorKind, Value};

use super::template::ExactNumber;
use crate::base::source::truncate_text;

/// CPython's default for `sys.set_int_max_str_digits`.
const MAX_PYTHON_DIGITS: usize = 4_300;
const MAX_JAVA_STRING_BYTES: usize = 65_534;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    Rust,
    C,
    Java,
    Json,
}

pub fn format_literal(value: &Value, language: Language) -> Result<String, Error> {
    let fail = |message: String| Err(Error::new(ErrorKind::InvalidOperation, message));
    if let Some(ExactNumber { number, is_real, is_decimal }) = value.downcast_object_ref() {
        let double = number.to_f64();
        return match language {
            Language::Json => Ok(number.to_string()),
            Language::Python if *is_real && *is_decimal => Ok(format!("Decimal(\"{number}\")")),
            Language::Java if *is_real && *is_decimal => Ok(format!("new BigDecimal(\"{number}\")")),
            Language::Python | Language::Rust | Language::C | Language::Java
                if *is_real && (double.is_normal() || number.is_zero()) =>
            {
                Ok(format!("{double:?}"))
            }
            Language::Python | Language::Rust | Language::C | Language::Java if *is_real => {
                fail(format!("{number} is outside the range of a double"))
            }
            Language::Python if number.abs().to_string().len() <= MAX_PYTHON_DIGITS => Ok(number.to_string()),
            Language::Python => fail(format!("an integer exceeds Python's limit of {MAX_PYTHON_DIGITS} digits")),
            Language::Rust | Language::C | Language::Java => {
                fail(format!("{number} does not fit a 64-bit integer, the integer type of {language:?} tests"))
            }
        };
    }
    let text = value.as_str().unwrap_or_default();
    Ok(match (value.kind(), language) {
        (ValueKind::String, Language::Json) => serde_json::Value::from(text).to_string(),
        (ValueKind::String, Language::Java) if count_class_file_bytes(text) > MAX_JAVA_STRING_BYTES => {
            return fail(format!(
                "`{}` exceeds the limit of {MAX_JAVA_STRING_BYTES} bytes of a Java string",
                truncate_text(text)
            ));
        }
        (ValueKind::String, _) => format_string_literal(text, language),
        (ValueKind::Bool | ValueKind::None, Language::Python) => value.to_string(),
        (ValueKind::Bool, _) => value.is_true().to_string(),
        (ValueKind::None, Language::Rust) => "None".to_owned(),
        (ValueKind::None, Language::C) => "0".to_owned(),
        (ValueKind::None, _) => "null".to_owned(),
        // C has no negative literals, and the magnitude of `i64::MIN` overflows `long long`.
        (ValueKind::Number, Language::C) if value.as_i64() == Some(i64::MIN) => format!("({} - 1)", i64::MIN + 1),
        (ValueKind::Number, Language::Java) if value.is_integer() => format!("{value}L"),
        (ValueKind::Number, _) => value.to_string(),
        (kind, _) => return fail(format!("a literal filter requires a scalar, but found {kind}")),
    })
}

/// Returns the length of `text` in modified UTF-8, which encodes each surrogate separately and NUL in two bytes.
fn count_class_file_bytes(text: &str) -> usize {
    text.chars()
        .map(|character| {
            if character == '\0' {
                2
            } else if character.len_utf16() == 2 {
                6
            } else {
                character.len_utf8()
            }
        })
        .sum()
}

fn format_string_literal(text: &str, language: Language) -> String {
    let mut out = String::from('"');
    for character in text.chars() {
        let is_printable_ascii = character == ' ' || character.is_ascii_graphic();
        // Python and Rust sources are always UTF-8. C and Java sources have no fixed encoding, so they stay ASCII.
        let is_letter = character.is_alphanumeric() && matches!(language, Language::Python | Language::Rust);
        _ = match (character, language) {
            ('"' | '\\', _) => write!(out, "\\{character}"),
            ('\n', _) => write!(out, "\\n"),
            // javac expands `\u` escapes before tokenizing, so `\u000d` would be a line break inside the literal.
            ('\r', _) => write!(out, "\\r"),
            ('?', Language::C) if out.ends_with('?') => write!(out, "\\?"),
            _ if is_printable_ascii || is_letter => write!(out, "{character}"),
            (_, Language::Rust) => write!(out, "{}", character.escape_unicode()),
            (_, Language::Python) => write!(out, "\\U{:08x}", character as u32),
            (_, Language::C) => character.to_string().bytes().try_for_each(|byte| write!(out, "\\{byte:03o}")),
            _ => character.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}")),
        };
    }
    out + "\""
}
