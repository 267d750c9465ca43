//! Source files, spans and diagnostics.

mod diagnostic;
mod file;
pub mod json;
mod message;
mod read;
mod source_map;
mod unicode;

pub use diagnostic::{Diagnostic, Diagnostics, MAX_ERRORS, Severity};
pub use file::{FileId, Source, Span};
pub use message::{find_closest_match, format_count, suggest_spelling, truncate_text, wrap_text};
pub use read::{DecodeError, MAX_FILE_BYTES, ReadError, decode_text, get_display_name, open_input, read_bytes};
pub use source_map::SourceMap;
pub use unicode::{is_unprintable, normalize_unicode, replace_control_characters, replace_invalid_xml};
