//! Streams the rows of an xlsx sheet, with each value as a spreadsheet program displays it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::io::{self, Cursor};
use std::sync::LazyLock;

use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx, XlsxError, XlsxFormulaMetadata};
use regex::Regex;

use super::error::format_column_letters;
use super::merged::MergedRanges;
use super::number_format::{Symbol, find_symbol};
use super::record::{CellProperties, Record, RecordVisitor};

/// The maximum number of columns in an xlsx sheet.
const MAX_COLUMNS: usize = 1 << 14;
/// The maximum uncompressed size of a workbook, in GiB.
const MAX_UNCOMPRESSED_GIB: u128 = 2;

fn open_workbook(bytes: &[u8]) -> Result<Xlsx<Cursor<&[u8]>>, String> {
    if get_uncompressed_size(bytes).is_some_and(|size| size > MAX_UNCOMPRESSED_GIB << 30) {
        return Err(format!(
            "the uncompressed workbook has more than {MAX_UNCOMPRESSED_GIB} GiB, which is the limit; save the sheet as CSV"
        ));
    }
    Xlsx::new(Cursor::new(bytes)).map_err(describe_xlsx_error)
}

/// Returns the total uncompressed size that the ZIP central directory declares.
fn get_uncompressed_size(bytes: &[u8]) -> Option<u128> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    (0..archive.len()).map(|index| archive.by_index_raw(index).ok().map(|entry| u128::from(entry.size()))).sum()
}

fn describe_xlsx_error(error: XlsxError) -> String {
    format!("this is not a valid xlsx workbook ({error}); save it as xlsx or CSV")
}

pub(super) struct Sheet<'t> {
    bytes: &'t [u8],
    pub name: String,
    /// The merged cell ranges, sorted by their first row.
    merged_ranges: Vec<Dimensions>,
    has_placeholder_results: OnceCell<bool>,
}

pub(super) fn list_visible_sheets(bytes: &[u8]) -> Result<Vec<Sheet<'_>>, String> {
    let mut workbook = open_workbook(bytes)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let read_sheet = |calamine::Sheet { name, .. }| {
        let mut merged_ranges = workbook.merge_cells_by_sheet_name(&name).map_err(describe_xlsx_error)?;
        merged_ranges.retain(|range| (range.end.1 as usize) < MAX_COLUMNS);
        merged_ranges.sort_unstable_by_key(|range| range.start);
        Ok(Sheet { bytes, name, merged_ranges, has_placeholder_results: OnceCell::new() })
    };
    sheets.into_iter().map(read_sheet).collect()
}

impl Sheet<'_> {
    /// Removes the merged ranges that start in or above `header_row`, so that headings are not copied into data rows.
    pub(super) fn drop_header_ranges(&mut self, header_row: usize) {
        self.merged_ranges.retain(|range| range.start.0 as usize >= header_row);
    }

    pub(super) fn scan_records(&self, visit: RecordVisitor<'_>) -> Result<(), String> {
        let mut workbook = open_workbook(self.bytes)?;
        let mut cells = workbook.worksheet_cells_reader(&self.name).map_err(describe_xlsx_error)?;
        let formats = cells.styles().iter().map(|style| style.number_format.as_ref());
        let symbols: Vec<Symbol> = formats.map(|format| format.map(find_symbol).unwrap_or_default()).collect();
        // A calamine reader yields either formulas or styles, so a second reader runs in lockstep if styles are needed.
        let has_symbols = symbols.iter().any(|symbol| *symbol != Symbol::None);
        let mut style_workbook = has_symbols.then(|| open_workbook(self.bytes)).transpose()?;
        let styles = style_workbook.as_mut().map(|workbook| workbook.worksheet_cells_reader(&self.name));
        let mut styles = styles.transpose().map_err(describe_xlsx_error)?;

        let (mut record, mut merged_ranges) = (Record::default(), MergedRanges::new(&self.merged_ranges));
        let mut finish_record = |record: &mut Record| {
            if record.fields.is_empty() {
                return false;
            }
            merged_ranges.fill_record(record);
            record.normalize_fields();
            visit(record).is_break()
        };
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(describe_xlsx_error)? {
            let styled_cell = styles.as_mut().map(|styles| styles.next_cell_with_style_id());
            let style_index = styled_cell.transpose().map_err(describe_xlsx_error)?.flatten().map(|(_, index)| index);
            let symbol = style_index.and_then(|index| symbols.get(index)).copied().unwrap_or_default();
            let (row, column) = (cell.pos.0 as usize + 1, cell.pos.1 as usize);
            if row != record.row {
                if finish_record(&mut record) {
                    return Ok(());
                }
                record.row = row;
                record.fields.clear();
                record.properties.clear();
            }
            if !(record.fields.len()..MAX_COLUMNS).contains(&column) {
                return Err(format!(
                    "the cells of row {row} are out of order or out of range; save the workbook again"
                ));
            }
            let (mut text, mut properties) = format_value(&cell.value, symbol);
            if let Some(formula) = cell.formula.as_ref().map(get_formula_text) {
                properties.is_formula = true;
                properties.is_column_aggregate = is_column_aggregate(formula, row, column);
                if cell.value == DataRef::Empty || is_zero(&cell.value) && self.has_placeholder_results() {
                    (text, properties.is_uncomputed) = (format!("={formula}").into(), true);
                }
            }
            if !text.is_empty() {
                (record.fields.len()..column).for_each(|_| record.fields.push_field(""));
                record.fields.push_field(&text);
                record.properties.resize(column, CellProperties::default());
                record.properties.push(properties);
            }
        }
        finish_record(&mut record);
        Ok(())
    }

    /// Whether the cached formula results are placeholders. Libraries such as XlsxWriter store 0 for every formula and
    /// set `fullCalcOnLoad`.
    fn has_placeholder_results(&self) -> bool {
        let detect_placeholders = || {
            let mut archive = zip::ZipArchive::new(Cursor::new(self.bytes)).ok()?;
            let workbook_xml = io::read_to_string(archive.by_name("xl/workbook.xml").ok()?).ok()?;
            if !workbook_xml.contains(r#"fullCalcOnLoad="1""#) {
                return Some(false);
            }
            let mut workbook = open_workbook(self.bytes).ok()?;
            let mut cells = workbook.worksheet_cells_reader(&self.name).ok()?;
            let mut cells = std::iter::from_fn(|| cells.next_cell_with_formula_metadata().ok()?);
            Some(cells.all(|cell| cell.formula.is_none() || is_zero(&cell.value)))
        };
        *self.has_placeholder_results.get_or_init(|| detect_placeholders().unwrap_or(false))
    }
}

fn is_zero(value: &DataRef<'_>) -> bool {
    *value == DataRef::Float(0.0)
}

/// Returns the empty string for a cell that refers to another cell's shared formula.
fn get_formula_text(formula: &XlsxFormulaMetadata) -> &str {
    match formula {
        XlsxFormulaMetadata::Normal { formula } | XlsxFormulaMetadata::Shared { formula, .. } => formula,
        _ => "",
    }
}

/// Whether `formula` aggregates a table column, or a range that is in `column` and above `row`.
fn is_column_aggregate(formula: &str, row: usize, column: usize) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let function = r"(?:SUBTOTAL\([0-9]+,\s*|(?:SUM|AVERAGE|MEDIAN|MIN|MAX|COUNTA?)\()";
        let range = r"\$?([A-Z]+)\$?[0-9]+:\$?([A-Z]+)\$?([0-9]+)";
        Regex::new(&format!(r"(?i)^{function}(?:{range}|[\w.]*\[[^\[\]@]+\])\)$")).expect("the pattern is valid")
    });
    PATTERN.captures(formula).is_some_and(|captures| {
        let is_own_column = |group: usize| captures[group].eq_ignore_ascii_case(&format_column_letters(column));
        let is_above = |last_row: &str| last_row.parse().is_ok_and(|last_row: usize| last_row < row);
        captures.get(3).is_none_or(|last_row| is_own_column(1) && is_own_column(2) && is_above(last_row.as_str()))
    })
}

fn format_value<'v>(value: &'v DataRef<'_>, symbol: Symbol) -> (Cow<'v, str>, CellProperties) {
    let mut properties = CellProperties::default();
    let mut format_number = |number: f64| {
        properties.is_number = true;
        match symbol {
            Symbol::Percent => return format!("{}%", round_to_display_precision(number * 100.0)).into(),
            Symbol::Currency(sign) => properties.currency = Some(sign),
            Symbol::None => {}
        }
        round_to_display_precision(number).to_string().into()
    };
    let text = match value {
        DataRef::Empty => "".into(),
        DataRef::Bool(boolean) => if *boolean { "true" } else { "false" }.into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.into(),
        DataRef::DateTime(date_time) => format!("a date or time ({date_time})").into(),
        DataRef::Error(error) => error.to_string().into(),
        DataRef::Int(number) => format_number(*number as f64),
        DataRef::Float(number) => format_number(*number),
    };
    (text, properties)
}

/// Rounds `number` to the 15 significant digits that spreadsheet programs display, so that 0.1 + 0.2 is read as 0.3.
fn round_to_display_precision(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) }
}
