//! Extracts the percent or currency symbol from an xlsx number format.

use std::sync::LazyLock;

use calamine::NumberFormat;
use regex::Regex;

use super::unit::is_currency_sign;

/// Formats with a lower ID are built in, and display the currency of the viewer's locale.
const FIRST_CUSTOM_FORMAT_ID: u32 = 164;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Symbol {
    #[default]
    None,
    /// The cell displays its value multiplied by 100.
    Percent,
    Currency(char),
}

pub(super) fn find_symbol(format: &NumberFormat) -> Symbol {
    // Quoted text, an escaped or padding character, a `[$sign-locale]` or `[color]` tag, or any other character.
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""[^"]*"|[\\_*].|\[[^\]]*\]|."#).expect("the pattern is valid"));
    let is_custom = format.format_id.is_none_or(|id| id >= FIRST_CUSTOM_FORMAT_ID);
    let find_in_token = |token: &str| match token {
        "%" => Some(Symbol::Percent),
        _ if !is_custom || token.starts_with(['_', '*']) => None,
        _ => token.trim_start_matches("[$").chars().find(|&sign| is_currency_sign(sign)).map(Symbol::Currency),
    };
    TOKEN.find_iter(&format.format_code).find_map(|token| find_in_token(token.as_str())).unwrap_or_default()
}
