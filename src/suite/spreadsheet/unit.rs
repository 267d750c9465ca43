//! Compares units, and parses numbers with a unit, such as `$9.95` or `80%`.

use std::sync::LazyLock;

use regex::Regex;

/// Each currency sign with its names and ISO 4217 codes. `$` also matches any code that ends in `D`.
const CURRENCY_NAMES: [(char, &[&str]); 5] = [
    ('$', &["dollar", "peso", "MXN", "ARS", "CLP", "COP", "BRL"]),
    ('€', &["euro", "EUR"]),
    ('£', &["pound", "GBP", "EGP"]),
    ('¥', &["yen", "yuan", "JPY", "CNY", "RMB"]),
    ('₹', &["rupee", "INR"]),
];

pub(super) fn is_currency_sign(character: char) -> bool {
    CURRENCY_NAMES.iter().any(|&(sign, _)| sign == character)
}

pub(super) fn is_percent(unit: &str) -> bool {
    ["%", "percent", "per cent", "pct"].iter().any(|name| name.eq_ignore_ascii_case(unit))
}

fn is_currency_code(text: &str) -> bool {
    text.len() == 3 && text.bytes().all(|letter| letter.is_ascii_uppercase())
}

/// Whether `symbol`, such as `$` or `US$`, can denote the currency `name`.
fn is_symbol_of(symbol: &str, name: &str) -> bool {
    CURRENCY_NAMES.iter().filter(|(sign, _)| symbol.ends_with(*sign)).any(|&(sign, names)| {
        let is_named = names
            .iter()
            .any(|currency_name| currency_name.eq_ignore_ascii_case(name.strip_suffix('s').unwrap_or(name)));
        let is_dollar = sign == '$' && (is_currency_code(name) && name.ends_with('D') || name == "usd");
        let country = symbol.trim_end_matches(sign);
        name.chars().eq([sign]) || (is_named || is_dollar) && (name.starts_with(country) || !is_currency_code(name))
    })
}

/// Whether the unit `actual` is equivalent to `expected`. A currency symbol also matches a rate, as `€` does `EUR/kg`.
pub(super) fn are_units_equal(actual: &str, expected: &str) -> bool {
    let numerator = expected.split('/').next().and_then(|unit| unit.split(" per ").next()).unwrap_or(expected).trim();
    actual == expected
        || is_percent(actual) && is_percent(expected)
        || is_symbol_of(actual, numerator)
        || is_symbol_of(expected, actual)
}

/// A number with a unit as its prefix or suffix.
pub(super) struct Amount<'t> {
    /// The signed number, in its localized notation.
    pub number: String,
    pub unit: &'t str,
}

impl Amount<'_> {
    /// Parses `-$9.95`, `$-9.95`, the accounting negative `($9.95)`, `9,95 €`, `USD 9.95`, `80%` and `5 kg`.
    pub(super) fn parse(text: &str) -> Option<Amount<'_>> {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
            let (sign, number) = ("([-+−]?)", r"([0-9.,'’\s]*[0-9](?:[eE][-+]?[0-9]+)?)");
            let pattern =
                format!(r"^{sign}\s*(?:([A-Z]{{3}}|[A-Z]*\p{{Sc}})\s*{sign})?{number}\s*([\pL\p{{Sc}}%°].*)?$");
            Regex::new(&pattern).expect("the pattern is valid")
        });
        let parenthesized = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let captures = PATTERN.captures(parenthesized.unwrap_or(text).trim())?;
        let [outer_sign, prefix, inner_sign, number, suffix] =
            [1, 2, 3, 4, 5].map(|group| captures.get(group).map_or("", |capture| capture.as_str()));
        let negation = if parenthesized.is_some() { "-" } else { "" };
        let sign = [negation, outer_sign, inner_sign].concat();
        (prefix.is_empty() != suffix.is_empty() && sign.chars().count() <= 1)
            .then(|| Amount { number: sign + number.trim(), unit: if prefix.is_empty() { suffix } else { prefix } })
    }

    /// Whether `unit` is a percent or currency symbol. A suffix of letters need not be a unit, as in `5k` or `3rd`.
    pub(super) fn has_symbol(&self) -> bool {
        self.unit == "%"
            || self.unit.strip_suffix(is_currency_sign).is_some_and(|rest| !rest.contains(char::is_lowercase))
    }
}
