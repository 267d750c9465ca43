//! Cells as fields of CSV files and xlsx sheets.

use rust_xlsxwriter::{Format, Worksheet, XlsxError};

use super::cell::Cell;
use super::error::ValueError;
use super::text::{find_member, parse_bool, parse_untyped_cell};
use crate::base::number::Number;
use crate::base::source::truncate_text;
use crate::lang::spec::Type;

/// A spreadsheet program evaluates a CSV field that starts with one of these as a formula, or strips the character.
const FORMULA_PREFIXES: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];
/// The maximum number of characters in an xlsx cell.
const MAX_CELL_LENGTH: usize = 32_767;
/// The number of significant digits that spreadsheet programs preserve.
const SPREADSHEET_DIGITS: i32 = 15;

/// Parses the non-blank `field` as a cell of `ty`. If `members` is empty, an enum accepts any text.
///
/// Numbers must be in plain notation. `spreadsheet` parses localized numbers and units, which depend on other rows.
#[inline]
pub fn parse_table_cell(ty: &Type, members: &[String], field: &str, is_csv: bool) -> Result<Cell, ValueError> {
    let (text, unescape) = (field.trim(), |text| if is_csv { unescape_formula(text) } else { text });
    match ty {
        Type::Bool => {
            parse_table_bool(text).map(Cell::Bool).ok_or_else(|| ValueError::InvalidBool(truncate_text(text)))
        }
        Type::Int(_) | Type::Real(_) => parse_untyped_cell(ty, text),
        Type::Enum(_) if members.is_empty() => Ok(Cell::Text(unescape(text).to_owned())),
        Type::Enum(_) => {
            let index = find_member(members.iter().map(String::as_str), unescape(field))?;
            Ok(Cell::Text(members[index].clone()))
        }
    }
}

/// Extends [`parse_bool`] with `1.0` and `0.0`, which data frames write, and with localized `TRUE` and `FALSE`.
#[inline]
fn parse_table_bool(text: &str) -> Option<bool> {
    parse_bool(text).or_else(|| match text.to_lowercase().as_str() {
        "1.0" | "1,0" | "wahr" | "vrai" | "verdadero" | "verdadeiro" | "vero" | "waar" => Some(true),
        "0.0" | "0,0" | "falsch" | "faux" | "falso" | "onwaar" => Some(false),
        _ => None,
    })
}

/// Formats `cell` as the content of a CSV field, before quoting.
pub fn format_csv_field(cell: &Cell) -> String {
    match cell {
        Cell::Missing | Cell::Bool(_) | Cell::Number(_) => cell.to_string(),
        Cell::Text(text) => escape_formula(text),
    }
}

/// Prevents CSV injection: prefixes `text` with an apostrophe if it is empty or starts like a formula.
pub fn escape_formula(text: &str) -> String {
    if text.is_empty() || text.starts_with(FORMULA_PREFIXES) { format!("'{text}") } else { text.to_owned() }
}

/// The inverse of [`escape_formula`].
fn unescape_formula(field: &str) -> &str {
    field.strip_prefix('\'').filter(|rest| rest.is_empty() || rest.starts_with(FORMULA_PREFIXES)).unwrap_or(field)
}

/// Writes `cell` to `sheet`. A number that a spreadsheet program would round is written as a string.
/// `choose_format` returns the format for a string.
pub fn write_xlsx_cell<'f>(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    cell: &Cell,
    choose_format: impl FnOnce(&str) -> &'f Format,
) -> Result<(), XlsxError> {
    match cell {
        Cell::Missing => return Ok(()),
        Cell::Bool(boolean) => sheet.write_boolean(row, column, *boolean)?,
        Cell::Number(number) if fits_spreadsheet_number(number) => sheet.write_number(row, column, number.to_f64())?,
        Cell::Number(_) | Cell::Text(_) => {
            let text: String = cell.to_string().chars().take(MAX_CELL_LENGTH).collect();
            sheet.write_string_with_format(row, column, &text, choose_format(&text))?
        }
    };
    Ok(())
}

fn fits_spreadsheet_number(number: &Number) -> bool {
    let magnitude = number.get_decimal_exponent();
    (-300..SPREADSHEET_DIGITS).contains(&magnitude) && number.round(SPREADSHEET_DIGITS - 1 - magnitude) == *number
}
