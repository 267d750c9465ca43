//! A format-independent view of a log record as named fields.

use std::borrow::Cow;

use serde_json::Value as Json;

use crate::base::number::Number;
use crate::base::source::normalize_unicode;

/// The name of the field that contains a token or line of a plain-text log.
pub const MESSAGE_FIELD: &str = "message";
/// The name of the field that contains a list of actions.
pub const ACTIONS_FIELD: &str = "actions";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FieldValue<'r> {
    Text(Cow<'r, str>),
    List(Vec<Cow<'r, str>>),
}

impl<'r> FieldValue<'r> {
    /// Returns the trimmed, normalized text. The items of a list are joined with spaces.
    pub fn into_text(self) -> Cow<'r, str> {
        match self {
            FieldValue::Text(Cow::Borrowed(text)) => normalize_unicode(text.trim()),
            FieldValue::Text(text) => normalize_unicode(text.trim()).into_owned().into(),
            FieldValue::List(items) => FieldValue::Text(items.join(" ").into()).into_text(),
        }
    }

    /// Returns the items of a list, or the tokens of a text.
    pub fn into_items(self) -> Vec<Cow<'r, str>> {
        match self {
            FieldValue::Text(text) => {
                split_tokens(&text).map(|token| normalize_unicode(token).into_owned().into()).collect()
            }
            FieldValue::List(items) => items.into_iter().map(|item| FieldValue::Text(item).into_text()).collect(),
        }
    }
}

pub(super) fn split_tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| character.is_whitespace() || character == ',').filter(|token| !token.is_empty())
}

pub trait Fields {
    fn get(&self, name: &str) -> Option<FieldValue<'_>>;

    /// Whether the field exists, even if it is blank or null.
    fn has_field(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Parses `text` with the number format of this record type.
    fn parse_number(&self, text: &str) -> Result<Number, String> {
        text.parse().map_err(|error: crate::base::number::NumberError| error.to_string())
    }

    /// Returns the text of the field `name`, or `None` if it is missing or blank.
    fn get_text(&self, name: &str) -> Option<Cow<'_, str>> {
        self.get(name).map(FieldValue::into_text).filter(|text| !text.is_empty())
    }
}

/// Whether `text` is a non-finite float, such as `NaN` or `inf`.
pub(super) fn is_non_finite(text: &str) -> bool {
    text.ends_with(char::is_alphabetic) && text.parse::<f64>().is_ok()
}

/// One message from a record's `actions` list, combined with the record's other fields.
pub(super) struct ListedMessage<'r> {
    pub message: &'r str,
    pub record: &'r dyn Fields,
}

impl Fields for ListedMessage<'_> {
    fn get(&self, name: &str) -> Option<FieldValue<'_>> {
        if name == MESSAGE_FIELD { Some(FieldValue::Text(self.message.into())) } else { self.record.get(name) }
    }

    fn parse_number(&self, text: &str) -> Result<Number, String> {
        self.record.parse_number(text)
    }
}

/// A record as (name, value) pairs.
impl<N: AsRef<str>, V: AsRef<str>> Fields for &[(N, V)] {
    fn get(&self, name: &str) -> Option<FieldValue<'_>> {
        self.iter().find(|(key, _)| key.as_ref() == name).map(|(_, value)| FieldValue::Text(value.as_ref().into()))
    }
}

/// Looks up `name`, first exactly and then case-insensitively. Otherwise resolves `a.b` as the field `b` of the object
/// `a`.
fn find_field<'r>(record: &'r serde_json::Map<String, Json>, name: &str) -> Option<&'r Json> {
    let find_in_any_case =
        || record.iter().find(|(key, _)| normalize_unicode(key).eq_ignore_ascii_case(name)).map(|(_, value)| value);
    let find_nested = || {
        let (outer, inner) = name.split_once('.')?;
        find_field(record.get(outer)?.as_object()?, inner)
    };
    record.get(name).or_else(find_in_any_case).or_else(find_nested)
}

impl Fields for serde_json::Map<String, Json> {
    fn get(&self, name: &str) -> Option<FieldValue<'_>> {
        fn convert_to_text(value: &Json) -> Cow<'_, str> {
            value.as_str().map_or_else(|| value.to_string().into(), Cow::from)
        }
        match find_field(self, name)? {
            Json::Null => None,
            Json::Array(items) => Some(FieldValue::List(items.iter().map(convert_to_text).collect())),
            value => Some(FieldValue::Text(convert_to_text(value))),
        }
    }

    fn has_field(&self, name: &str) -> bool {
        find_field(self, name).is_some()
    }
}
