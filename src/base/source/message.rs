//! Message formatting: plurals, truncation, spelling suggestions and word wrap.

use std::fmt::Display;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::unicode::{is_unprintable, replace_control_characters};

/// Formats `count` with `noun` in the singular or plural: `1 test`, `2 tests`.
pub fn format_count<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!("{count} {noun}{}", if count == N::from(1) { "" } else { "s" })
}

/// Truncates `text` to `MAX_CHARACTERS` plus an ellipsis, and replaces unprintable characters with spaces.
pub fn truncate_text(text: &str) -> String {
    const MAX_CHARACTERS: usize = 60;
    let prefix =
        text.chars().take(MAX_CHARACTERS).map(|character| if is_unprintable(character) { ' ' } else { character });
    prefix.chain(text.chars().nth(MAX_CHARACTERS).map(|_| '…')).collect()
}

/// Returns a "did you mean" hint if one of `candidates` is similar to `word`.
pub fn suggest_spelling<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    find_closest_match(word, candidates).map(|candidate| format!("did you mean `{candidate}`?"))
}

/// Returns the candidate with the smallest case-insensitive edit distance (optimal string alignment) from `word`, if
/// that distance is at most a third of the length of `word`.
pub fn find_closest_match<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MAX_WORD_LENGTH: usize = 100;
    let (lowercase, length) = (word.to_lowercase(), word.chars().count());
    let max_distance = length / 3;
    let has_similar_length = |candidate: &&str| {
        length <= MAX_WORD_LENGTH && *candidate != word && candidate.chars().count().abs_diff(length) <= max_distance
    };
    let with_distance = |candidate: &'a str| (strsim::osa_distance(&lowercase, &candidate.to_lowercase()), candidate);
    let (distance, closest) = candidates.into_iter().filter(has_similar_length).map(with_distance).min()?;
    (distance <= max_distance).then_some(closest)
}

/// Greedy word wrap to `width` columns. A word wider than `width` is split only if `splits_words` is true.
pub fn wrap_text(text: &str, width: usize, splits_words: bool) -> Vec<String> {
    let (mut lines, mut line_width) = (Vec::<String>::new(), 0);
    for word in replace_control_characters(text).split(' ').filter(|word| !word.is_empty()) {
        match lines.last_mut().filter(|_| line_width + 1 + word.width() <= width) {
            Some(line) => {
                line.push(' ');
                line_width += 1;
            }
            None => {
                lines.push(String::new());
                line_width = 0;
            }
        }
        for character in word.chars() {
            let character_width = character.width().unwrap_or(0);
            if splits_words && line_width > 0 && line_width + character_width > width {
                lines.push(String::new());
                line_width = 0;
            }
            lines.last_mut().expect("a line was pushed for the current word").push(character);
            line_width += character_width;
        }
    }
    lines
}
