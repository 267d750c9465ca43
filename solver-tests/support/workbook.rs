//! Workbooks for the tests of spreadsheet input, and specs for their columns.

use rust_xlsxwriter::{Formula, Workbook, Worksheet, XlsxError};

pub const ALARM: &str = "input level: int in [0..1000] effect alarm = level > 100";
pub const PERCENT: &str = "input level: real in [0..100] unit \"%\" effect high = level >= 80";

/// A workbook with the comma-separated `rows`, in which `=formula>result` is a formula.
pub fn build_workbook(
    rows: &[&str],
    edit: impl FnOnce(&mut Worksheet) -> Result<&mut Worksheet, XlsxError>,
) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    for (fields, row) in rows.iter().zip(0..) {
        for (text, column) in fields.split(',').zip(0..) {
            match (text.parse::<f64>(), text.strip_prefix('=').and_then(|formula| formula.rsplit_once('>'))) {
                (Ok(number), _) => sheet.write(row, column, number),
                (_, Some((formula, result))) => sheet.write(row, column, Formula::new(formula).set_result(result)),
                _ => sheet.write(row, column, text),
            }
            .unwrap();
        }
    }
    edit(sheet).unwrap();
    workbook.save_to_buffer().unwrap()
}
