//! The error of every parser in the codec.

use crate::base::number::NumberError;
use crate::base::source::truncate_text;

/// Why a text is not a value of the expected type. Each payload is an excerpt of the text or of the member names.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ValueError {
    #[error("`{0}` is not a Boolean (true or false, 1 or 0, T or F, yes or no)")]
    InvalidBool(String),
    #[error("`{0}` is not a number")]
    InvalidNumber(String),
    #[error("{}", NumberError::TooLarge)]
    TooLarge,
    #[error("`{text}` is not one of {members}")]
    UnknownMember { text: String, members: String },
    #[error("ambiguous enum value: the number matches both \"{0}\" and \"{1}\"; quote it")]
    AmbiguousMember(String, String),
    #[error("`{0}` is a Boolean in a numeric column")]
    BoolInNumericColumn(bool),
}

impl ValueError {
    pub(crate) fn from_number_error(text: &str, error: NumberError) -> ValueError {
        match error {
            NumberError::Malformed => ValueError::InvalidNumber(truncate_text(text)),
            NumberError::TooLarge => ValueError::TooLarge,
        }
    }
}
