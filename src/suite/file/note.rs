//! Notes: user-defined keys of a suite or a test. They are not interpreted, and are written back verbatim.

use serde::Serialize;

/// A key that a user added to a suite or a test, with its value. It is opaque, and is written back verbatim.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Note {
    pub(crate) key: String,
    pub(crate) value: NoteValue,
    /// The unindented source text of the key and the value. `None` if it depends on its context, as an alias does.
    #[serde(skip)]
    pub(crate) yaml: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub enum NoteValue {
    Scalar(NoteScalar),
    Sequence(Vec<NoteValue>),
    Mapping(Vec<(NoteScalar, NoteValue)>),
}

/// A scalar in its source spelling: `1.10` and `1234e10` are never converted to numbers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct NoteScalar {
    pub text: String,
    /// Whether the scalar was unquoted, so that its type depends on the parser's YAML version.
    pub is_plain: bool,
}

impl Note {
    pub(crate) fn from_text(key: &str, text: String) -> Note {
        Note { key: key.to_owned(), value: NoteValue::Scalar(NoteScalar { text, is_plain: false }), yaml: None }
    }
}
