//! Configures the Jinja engine with a literal or escape filter for each output format.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::ValueKind;
use minijinja::{AutoEscape, Environment, Error, UndefinedBehavior, Value};

use super::escape;
use crate::suite::codec::{Language, format_literal};

pub(super) fn render_template(name: &str, text: &str, context: Value) -> Result<String, Error> {
    let mut environment = Environment::new();
    environment
        .set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?);
    // An undefined variable must be an error, not an empty string in the generated test.
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_formatter(|out, _, value| Ok(out.write_str(&format_value(value))?));
    for (filter, language) in [
        ("python", Language::Python),
        ("rust", Language::Rust),
        ("c", Language::C),
        ("java", Language::Java),
        ("json", Language::Json),
    ] {
        environment.add_filter(filter, move |value: &Value| format_literal(value, language));
    }
    let mut add_escape = |filter: &'static str, escape: fn(&str) -> String| {
        environment.add_filter(filter, move |value: &Value| match value.as_str() {
            Some(text) => Ok(escape(text)),
            None if value.is_undefined() => Err(Error::from(minijinja::ErrorKind::UndefinedError)),
            None if matches!(value.kind(), ValueKind::Seq | ValueKind::Map | ValueKind::Iterable) => {
                Ok(escape(&format_value(value)))
            }
            None => Ok(format_value(value)),
        });
    };
    add_escape("markdown", escape::escape_markdown);
    add_escape("prose", escape::escape_prose);
    add_escape("xml", escape::escape_xml);
    add_escape("csv", escape::quote_csv_field);
    add_escape("gherkin", |text| text.replace('\\', "\\\\").replace('|', "\\|").replace(['\r', '\n'], "\\n"));
    add_escape("line", |text| text.replace(|character: char| character.is_control() || character.is_whitespace(), " "));
    add_escape("tag", |text| {
        format!(
            "@{}",
            text.replace(
                |character: char| character == '@' || character.is_control() || character.is_whitespace(),
                "_"
            )
        )
    });
    environment.render_named_str(name, text, context)
}

/// Formats `value` as a suite does: `true` and the empty string, instead of Jinja's `True` and `None`.
fn format_value(value: &Value) -> String {
    match value.kind() {
        ValueKind::Bool => value.is_true().to_string(),
        ValueKind::None => String::new(),
        _ => value.to_string(),
    }
}
