//! YAML errors with line numbers.

use super::events::SyntaxError;
use crate::base::source::truncate_text;

const MAX_MESSAGE_LENGTH: usize = 300;

pub(super) struct YamlError {
    pub line: Option<usize>,
    pub message: String,
}

fn get_line_number(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count()
}

impl YamlError {
    pub(super) fn at_offset(text: &str, offset: usize, message: String) -> YamlError {
        YamlError { line: Some(get_line_number(text, offset)), message }
    }

    pub(super) fn from_syntax_error(error: SyntaxError, text: &str) -> YamlError {
        let line = get_line_number(text, error.offset);
        let message = find_hint(text, line).unwrap_or_else(|| match error.context {
            Some((context, offset)) => {
                format!("invalid YAML: {}, {context} from line {}", error.problem, get_line_number(text, offset))
            }
            None => format!("invalid YAML: {}", error.problem),
        });
        YamlError { line: Some(line), message }
    }

    /// Converts a serde_yaml error, whose message has the form `path: cause at line 1 column 2`.
    pub(super) fn from_serde_error(error: serde_yaml::Error) -> YamlError {
        let (location, mut message) = (error.location(), error.to_string());
        if let Some(location) = &location {
            message = message.replacen(&format!(" at line {} column {}", location.line(), location.column()), "", 1);
        }
        if let Some((path, cause)) = message.split_once(": ").filter(|(path, _)| !path.contains(' ')) {
            message = format!("{}: {cause}", truncate_text(path));
        }
        YamlError { line: location.map(|location| location.line()), message: shorten_message(&message) }
    }
}

/// Elides the middle of a long `message`, where it quotes the file, and keeps the leading path and the trailing cause.
fn shorten_message(message: &str) -> String {
    let (characters, half): (Vec<char>, _) = (message.chars().collect(), MAX_MESSAGE_LENGTH / 2);
    match characters.len() {
        ..=MAX_MESSAGE_LENGTH => message.to_owned(),
        length => characters[..half].iter().chain(&['…']).chain(&characters[length - half..]).collect(),
    }
}

/// Returns a hint for a common syntax error that libyaml's message does not identify. It checks `line` and the previous
/// line, because the parser often fails one line late.
fn find_hint(text: &str, line: usize) -> Option<String> {
    [(1, "this line"), (2, "the line above")].into_iter().find_map(|(distance, subject)| {
        let content = text.lines().nth(line.checked_sub(distance)?)?.trim_start_matches(' ');
        let is_conflict_marker = ["<<<<<<<", "======="].iter().any(|marker| content.starts_with(marker));
        let hints = [
            (content.starts_with('\t'), "is indented with a tab; YAML allows only spaces"),
            (content.contains('\u{a0}'), "has a no-break space (U+00A0); replace it with a space"),
            (content.starts_with("```"), "is a code fence; remove it"),
            (content.starts_with("//"), "starts with `//`; a comment starts with `#`"),
            (is_conflict_marker, "marks a merge conflict; resolve it"),
        ];
        hints.into_iter().find_map(|(applies, hint)| applies.then(|| format!("{subject} {hint}")))
    })
}
