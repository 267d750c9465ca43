//! Exports a suite as CSV or xlsx: one row per step, with headings that `spreadsheet` can read back.

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use super::error::ExportError;
use crate::base::number::Number;
use crate::suite::codec::{format_csv_field, write_xlsx_cell};
use crate::suite::file::{Cell, CoverageGap, Suite};
use crate::suite::spreadsheet::Column;

const MAX_COLUMN_PIXELS: u32 = 500;

/// Yields the header and then one row per step. Only a test's first row has its purpose and requirements.
fn iter_rows<'s>(suite: &'s Suite, purpose_separator: &'s str) -> impl Iterator<Item = Vec<Cell>> + 's {
    let choose_heading = |column: Column| column.choose_unused_heading(suite.inputs.iter().chain(&suite.results));
    let mut header = vec![choose_heading(Column::new_id())];
    header.extend(suite.sequences.then(|| choose_heading(Column::new_step())));
    header.extend(suite.inputs.iter().cloned());
    header.extend(suite.results.iter().map(|name| format!("expected {name}")));
    header.extend([choose_heading(Column::new_purpose()), choose_heading(Column::new_requirements())]);
    let steps = suite.tests.iter().flat_map(move |test| {
        test.steps.iter().zip(1..).map(move |(step, step_number)| {
            let join_metadata = |parts: &[String], separator| match step_number == 1 && !parts.is_empty() {
                true => Cell::Text(parts.join(separator)),
                false => Cell::Missing,
            };
            let mut row = vec![Cell::Text(test.id.clone())];
            row.extend(suite.sequences.then(|| Cell::Number(Number::integer(step_number))));
            row.extend(step.inputs.iter().chain(&step.expect).cloned());
            row.extend([join_metadata(&test.purpose, purpose_separator), join_metadata(&test.requirements, ", ")]);
            row
        })
    });
    std::iter::once(header.into_iter().map(Cell::Text).collect()).chain(steps)
}

pub(super) fn export_csv(suite: &Suite) -> Result<Vec<u8>, ExportError> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in iter_rows(suite, "; ") {
        writer.write_record(row.iter().map(format_csv_field)).map_err(ExportError::new)?;
    }
    writer.into_inner().map_err(ExportError::new)
}

pub(super) fn export_xlsx(suite: &Suite, gap: Option<&CoverageGap>) -> Result<Vec<u8>, ExportError> {
    build_workbook(suite, gap).map_err(|error| match error {
        XlsxError::RowColumnLimitError => {
            ExportError::new("the suite exceeds the xlsx limit of 16,384 columns or 1,048,576 rows; use csv")
        }
        _ => ExportError::new(error),
    })
}

fn build_workbook(suite: &Suite, gap: Option<&CoverageGap>) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    // A fixed creation date keeps the output reproducible.
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?));
    write_rows(workbook.add_worksheet().set_name("Tests")?, iter_rows(suite, "\n"))?;
    let mut untested = vec![["Goal without a test", "Its status", "Why it has none"].map(str::to_owned)];
    for entry in &suite.infeasible {
        let conflict: Vec<&str> = entry.conflict.iter().map(|part| part.text.as_str()).collect();
        let reason = format!("These cannot all hold:\n{}", conflict.join("\n"));
        untested.push([entry.purpose.clone(), "infeasible".to_owned(), reason]);
    }
    for (status, entries) in [
        ("no decimal test", &suite.no_decimal_test),
        ("no float test", &suite.no_float_test),
        ("undecided", &suite.undecided),
    ] {
        untested.extend(entries.iter().map(|entry| [entry.goal.clone(), status.to_owned(), entry.reason.clone()]));
    }
    // Skip `gap` if its goals are `suite.undecided`, which is already listed.
    if let Some(gap) =
        gap.filter(|gap| !suite.undecided.iter().map(|entry| &entry.goal).eq(&gap.goals) || gap.goals.is_empty())
    {
        let goals = gap.goals.iter().map(String::as_str).chain(gap.goals.is_empty().then_some("unknown"));
        untested.extend(goals.map(|goal| [goal, gap.kind.get_name(), &gap.message].map(str::to_owned)));
    }
    if untested.len() > 1 {
        let rows = untested.into_iter().map(|row| row.map(Cell::Text).into());
        write_rows(workbook.add_worksheet().set_name("Without a test")?, rows)?;
    }
    workbook.save_to_buffer()
}

fn write_rows(sheet: &mut Worksheet, rows: impl Iterator<Item = Vec<Cell>>) -> Result<(), XlsxError> {
    let (heading_format, plain_format, wrapped_format) =
        (Format::new().set_bold(), Format::new(), Format::new().set_text_wrap());
    for (cells, row) in rows.zip(0..) {
        for (cell, column) in cells.iter().zip(0..) {
            write_xlsx_cell(sheet, (row, column), cell, |text| match row {
                0 => &heading_format,
                _ if text.contains('\n') => &wrapped_format,
                _ => &plain_format,
            })?;
        }
    }
    sheet.set_freeze_panes(1, 1)?.set_autofit_max_width(MAX_COLUMN_PIXELS).autofit();
    Ok(())
}
