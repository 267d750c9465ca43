//! Formats lists, counts and wrapped lines for the terminal.

use unicode_width::UnicodeWidthStr;

use crate::base::source::wrap_text;

pub(super) const MAX_LISTED: usize = 50;

pub(super) fn format_list<T>(heading: &str, entries: &[T], describe: impl Fn(&T) -> String) -> String {
    if entries.is_empty() {
        return String::new();
    }
    let formatted: String = entries.iter().take(MAX_LISTED).map(describe).collect();
    format!("{heading} ({})\n{formatted}{}", entries.len(), format_omitted_count(entries.len()))
}

pub(super) fn format_omitted_count(count: usize) -> String {
    if count > MAX_LISTED {
        format!("… and {} more, which `--format json` lists\n", count - MAX_LISTED)
    } else {
        String::new()
    }
}

/// Joins at most `max_count` of `names`, followed by the number omitted.
pub(super) fn join_truncated(names: &[&str], max_count: usize) -> String {
    let suffix = if names.len() > max_count { format!(" and {} more", names.len() - max_count) } else { String::new() };
    names[..names.len().min(max_count)].join(", ") + &suffix
}

/// Joins the nonzero `counts`, each followed by its label.
pub(super) fn format_counts<const N: usize>(counts: [(usize, &str); N]) -> String {
    let nonzero = counts.iter().filter(|(count, _)| *count > 0).map(|(count, label)| format!("{count} {label}"));
    nonzero.collect::<Vec<_>>().join(", ")
}

/// Rounds down, so that 100% is printed only if `numerator == denominator`.
pub(super) fn format_percentage(numerator: usize, denominator: usize) -> String {
    match (1000 * numerator).checked_div(denominator) {
        None => "-".to_owned(),
        Some(1000) => "100%".to_owned(),
        Some(tenths) => format!("{}.{}%", tenths / 10, tenths % 10),
    }
}

/// Word-wraps `text` after `prefix`, with a hanging indent of the width of `prefix`.
pub(super) fn wrap_with_prefix(prefix: &str, text: &str, width: usize) -> String {
    let lines = wrap_text(text, width.saturating_sub(prefix.width()), false);
    format!("{prefix}{}\n", lines.join(&format!("\n{}", " ".repeat(prefix.width()))))
}
