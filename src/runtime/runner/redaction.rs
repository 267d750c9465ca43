//! Removes the literal arguments of the program under test, which may be credentials, from the program's output.

use std::ops::Range;

use crate::base::source::is_unprintable;

use aho_corasick::AhoCorasick;

pub(super) const MASK: &str = "***";
/// A shorter pattern matches only as a whole word, so that `prog.py` does not mask a part of `program`.
const MIN_SUBSTRING_LENGTH: usize = 8;
/// Marks where standard error was truncated.
pub(super) const ELLIPSIS: char = '…';

/// The default has no patterns.
#[derive(Debug, Clone, Default)]
pub(super) struct Redactor(Option<AhoCorasick>);

impl Redactor {
    /// A program may echo a part of an argument, such as the value of `--token=abc`, so each part is a pattern too.
    pub fn new<'a>(literals: impl Iterator<Item = &'a str>) -> Redactor {
        let literals: Vec<String> = literals.map(strip_control_characters).collect();
        let fields = literals
            .iter()
            .flat_map(|literal| literal.split(|character: char| character == '=' || character.is_whitespace()));
        let fields = fields.flat_map(|field| [Some(field), get_short_option_value(field)]).flatten();
        let words = fields.clone().flat_map(|field| field.split(|character: char| !character.is_alphanumeric()));
        let mut patterns: Vec<&str> =
            literals.iter().map(|literal| literal.trim()).chain(fields).chain(words).collect();
        patterns.retain(|pattern| pattern.len() > 3 || pattern.contains(char::is_alphanumeric));
        patterns.sort_unstable();
        patterns.dedup();
        Redactor(
            (!patterns.is_empty())
                .then(|| AhoCorasick::new(patterns).expect("a command line is within the automaton's size limit")),
        )
    }

    /// Strips control characters first, because a viewer that hides them would display a split argument as one.
    pub fn redact_text(&self, text: &str) -> String {
        let text = strip_control_characters(text);
        let Some(patterns) = &self.0 else { return text };
        let mut is_masked = vec![false; text.len()];
        let matches = patterns.find_overlapping_iter(&text).map(|occurrence| occurrence.range());
        for range in matches.filter(|range| range.len() >= MIN_SUBSTRING_LENGTH || is_whole_word(&text, range)) {
            is_masked[range].fill(true);
        }
        // Truncation may have left the end of an argument, which no pattern matches.
        if let Some(rest) = text.strip_prefix(ELLIPSIS) {
            is_masked[ELLIPSIS.len_utf8()..][..rest.find(char::is_whitespace).unwrap_or(rest.len())].fill(true);
        }
        let mut redacted = String::new();
        for (offset, character) in text.char_indices() {
            if !is_masked[offset] {
                redacted.push(character);
            } else if offset == 0 || !is_masked[offset - 1] {
                redacted += MASK;
            }
        }
        redacted
    }
}

/// The `secret` of `-psecret`.
fn get_short_option_value(field: &str) -> Option<&str> {
    field.strip_prefix('-')?.strip_prefix(char::is_alphanumeric)
}

fn is_whole_word(text: &str, range: &Range<usize>) -> bool {
    let is_inside_word = |offset: usize| {
        text[..offset].ends_with(char::is_alphanumeric) && text[offset..].starts_with(char::is_alphanumeric)
    };
    !is_inside_word(range.start) && !is_inside_word(range.end)
}

/// Keeps only the characters that XML 1.0 allows and that cannot control a terminal.
pub(super) fn strip_control_characters(text: &str) -> String {
    let is_forbidden = |character: char| is_unprintable(character) && !matches!(character, '\n' | '\t');
    anstream::adapter::strip_str(text).to_string().replace("\r\n", "\n").replace(is_forbidden, " ")
}

#[cfg(test)]
mod tests {
    use super::Redactor;

    #[test]
    fn arguments_and_their_parts_are_masked_and_other_text_is_kept() {
        let literals = ["prog.py", "--token=a-b", "-phunter2", "Authorization: Bearer S3CRETS3CRET", "{"];
        let redactor = Redactor::new(literals.into_iter());
        for (text, expected) in [
            ("the program { prog.py } failed", "the program { *** } failed"),
            ("['--token=a-b'] a-b", "['***'] ***"),
            ("password hunter2.", "password ***."),
            ("%20S3CRETS3CRET&", "%20***&"),
            ("S3CRET\x1b[1mS3\x01CRET", "***"),
            ("…ETS3CRET expired", "…*** expired"),
        ] {
            assert_eq!(redactor.redact_text(text), expected);
        }
    }
}
