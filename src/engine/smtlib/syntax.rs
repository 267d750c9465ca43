//! SMT-LIB syntax. User text is escaped, so that it cannot leave its symbol or comment.

use std::fmt::Write;

use crate::base::number::Number;
use crate::base::source::replace_control_characters;

pub(super) const TRUE: &str = "true";
pub(super) const FALSE: &str = "false";

/// The `$` prefix prevents collisions with built-in symbols such as `abs` and `select`.
pub(super) fn format_symbol(name: &str) -> String {
    let mut symbol = String::from("$");
    for character in name.chars() {
        match character {
            _ if character.is_control() || matches!(character, '|' | '\\' | '%') => {
                _ = write!(symbol, "%{:02X}", character as u32);
            }
            _ => symbol.push(character),
        }
    }
    let is_simple = name.chars().all(|character| character.is_ascii_alphanumeric() || matches!(character, '_' | '.'));
    if is_simple { symbol } else { format!("|{symbol}|") }
}

pub(super) fn format_comment(text: &str) -> String {
    format!("; {}\n", replace_control_characters(text))
}

pub(super) fn format_number(number: &Number, as_real: bool) -> String {
    let magnitude = match number.abs() {
        magnitude if magnitude.is_integer() => format!("{magnitude}{}", if as_real { ".0" } else { "" }),
        magnitude if magnitude.decimal_places().is_some() => magnitude.to_string(),
        magnitude => format!("(/ {}.0 {}.0)", magnitude.to_rational().numer(), magnitude.to_rational().denom()),
    };
    if number.is_negative() { format!("(- {magnitude})") } else { magnitude }
}

pub(super) fn format_not(formula: &str) -> String {
    match formula {
        TRUE => FALSE.to_owned(),
        FALSE => TRUE.to_owned(),
        _ => format!("(not {formula})"),
    }
}

pub(super) fn format_with_polarity(formula: &str, truth: bool) -> String {
    if truth { formula.to_owned() } else { format_not(formula) }
}

pub(super) fn format_and(parts: impl IntoIterator<Item = String>) -> String {
    format_variadic("and", TRUE, parts)
}

pub(super) fn format_or(parts: impl IntoIterator<Item = String>) -> String {
    format_variadic("or", FALSE, parts)
}

pub(super) fn format_implies(condition: &str, consequence: &str) -> String {
    if consequence == TRUE || condition == TRUE {
        consequence.to_owned()
    } else {
        format!("(=> {condition} {consequence})")
    }
}

pub(super) fn format_variadic(operator: &str, identity: &str, operands: impl IntoIterator<Item = String>) -> String {
    let mut operands: Vec<String> = operands.into_iter().filter(|operand| operand != identity).collect();
    match operands.len() {
        0 => identity.to_owned(),
        1 => operands.remove(0),
        _ => format!("({operator} {})", operands.join(" ")),
    }
}
