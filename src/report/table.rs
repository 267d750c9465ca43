//! Formats a suite as a decision table for the terminal.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::text::{MAX_LISTED, format_list, format_omitted_count, wrap_with_prefix};
use crate::base::source::replace_control_characters;
use crate::suite::file::{Cell, Infeasible, Step, Suite, Unsettled};

const COLUMN_GAP: usize = 2;
/// A grid with more lines than this is omitted, and only the purposes of the tests are listed.
const MAX_GRID_LINES: usize = 300;
const MAX_PURPOSES: usize = 3;

/// Formats the tests and their purposes, then the goals without a test, in lines of at most `width` columns.
pub fn format_decision_table(suite: &Suite, width: usize) -> String {
    let width = width.max(40);
    let mut sections: Vec<String> = suite.title.iter().map(|title| wrap_with_prefix("", title, width)).collect();
    if suite.tests.is_empty() {
        sections.push("No tests.\n".to_owned());
    } else {
        sections.extend([format_grid(suite, width), format_purposes(suite, width)]);
    }
    sections.push(format_list("Infeasible", &suite.infeasible, |entry| format_infeasible(entry, width)));
    sections.push(format_list("No test with decimal inputs", &suite.no_decimal_test, |entry| {
        format_unresolved(entry, width)
    }));
    sections.push(format_list("No test that floating point passes", &suite.no_float_test, |entry| {
        format_unresolved(entry, width)
    }));
    sections.push(format_list("Undecided", &suite.undecided, |entry| format_unresolved(entry, width)));
    sections.push(suite.remarks.iter().map(|remark| wrap_with_prefix("Note: ", remark, width)).collect());
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

/// Formats one row for each step if that fits in `width`. Otherwise formats one column for each step, in several blocks
/// if necessary.
fn format_grid(suite: &Suite, width: usize) -> String {
    let names: Vec<String> =
        suite.inputs.iter().chain(&suite.results).map(|name| replace_control_characters(name)).collect();
    let steps = suite.tests.iter().flat_map(|test| {
        let format_label =
            |index: usize| if suite.sequences { format!("{}.{}", test.id, index + 1) } else { test.id.clone() };
        test.steps.iter().enumerate().map(move |(index, step)| (replace_control_characters(&format_label(index)), step))
    });
    let format_size_notice = || {
        let (inputs, tests) = (suite.inputs.len(), suite.tests.len());
        let help = "`-o suite.yaml` writes every value, and `borgen export` makes a spreadsheet of them";
        wrap_with_prefix("", &format!("{inputs} inputs by {tests} tests are too many for a terminal: {help}."), width)
    };
    if names.len() > MAX_GRID_LINES || steps.clone().count() > MAX_GRID_LINES {
        return format_size_notice();
    }
    let header: Vec<String> = std::iter::once(String::new()).chain(names).collect();
    let records: Vec<Vec<String>> = steps.map(|(label, step)| format_record(label, step)).collect();
    let first_result = 1 + suite.inputs.len();
    format_as_rows(&header, &records, first_result, width)
        .or_else(|| format_as_columns(&header, &records, first_result, width))
        .unwrap_or_else(format_size_notice)
}

fn format_record(label: String, step: &Step) -> Vec<String> {
    let format_cell = |cell: &Cell| match cell {
        Cell::Missing => "-".to_owned(),
        Cell::Bool(value) => if *value { "T" } else { "F" }.to_owned(),
        _ => replace_control_characters(&cell.to_string()),
    };
    std::iter::once(label).chain(step.inputs.iter().chain(&step.expect).map(format_cell)).collect()
}

fn format_as_rows(header: &[String], records: &[Vec<String>], first_result: usize, width: usize) -> Option<String> {
    let iter_rows = || std::iter::once(header).chain(records.iter().map(Vec::as_slice));
    let widths: Vec<usize> =
        (0..header.len()).map(|index| find_max_width(iter_rows().filter_map(|row| row.get(index)))).collect();
    let format_row = |row: &[String]| {
        let mut line = align_left(&row[0], widths[0]);
        for (index, (text, &cell_width)) in row.iter().zip(&widths).enumerate().skip(1) {
            line += if index == first_result { " │" } else { "" };
            line += &align_right(text, cell_width + if index == first_result { 1 } else { COLUMN_GAP });
        }
        line + "\n"
    };
    let heading = format_row(header);
    let mut separator = String::new();
    for (index, part) in heading.trim_end().split('│').enumerate() {
        separator += if index > 0 { "┼" } else { "" };
        separator += &"─".repeat(part.width());
    }
    (separator.width() <= width)
        .then(|| heading + &separator + "\n" + &iter_rows().skip(1).map(format_row).collect::<String>())
}

fn format_as_columns(header: &[String], records: &[Vec<String>], first_result: usize, width: usize) -> Option<String> {
    let name_width = find_max_width(header.iter());
    let mut blocks: Vec<Vec<(&[String], usize)>> = Vec::new();
    let mut used_width = width;
    for record in records {
        let cell_width = find_max_width(record.iter()) + COLUMN_GAP;
        if used_width + cell_width > width {
            blocks.push(Vec::new());
            used_width = name_width;
        }
        used_width += cell_width;
        blocks.last_mut()?.push((record, cell_width));
    }
    let format_block = |columns: &Vec<(&[String], usize)>| {
        let separator = "─".repeat(name_width + columns.iter().map(|(_, cell_width)| cell_width).sum::<usize>()) + "\n";
        let mut text = String::new();
        for (index, name) in header.iter().enumerate() {
            text += if index == 1 || index == first_result { &separator } else { "" };
            text += &align_left(name, name_width);
            text.extend(
                columns
                    .iter()
                    .map(|(record, cell_width)| align_right(record.get(index).map_or("", String::as_str), *cell_width)),
            );
            text += "\n";
        }
        text
    };
    (blocks.len() * header.len() <= MAX_GRID_LINES)
        .then(|| blocks.iter().map(format_block).collect::<Vec<_>>().join("\n"))
}

fn format_purposes(suite: &Suite, width: usize) -> String {
    let explained: Vec<_> =
        suite.tests.iter().filter(|test| !test.purpose.is_empty() || !test.double_sensitive.is_empty()).collect();
    let margin = find_max_width(explained.iter().take(MAX_LISTED).map(|test| &test.id)) + COLUMN_GAP;
    let mut text = String::new();
    for test in explained.iter().take(MAX_LISTED) {
        let mut lines: Vec<String> = test.purpose.iter().take(MAX_PURPOSES).cloned().collect();
        if let Some(last) = lines.last_mut() {
            if test.purpose.len() > MAX_PURPOSES {
                _ = write!(last, " (and {} more)", test.purpose.len() - MAX_PURPOSES);
            }
            *last += &format_requirement_ids(&test.requirements);
        }
        if !test.double_sensitive.is_empty() {
            lines.push(format!("Doubles may decide otherwise: {}", test.double_sensitive.join(", ")));
        }
        for (index, line) in lines.iter().enumerate() {
            text += &wrap_with_prefix(
                &align_left(&replace_control_characters(if index == 0 { &test.id } else { "" }), margin),
                line,
                width,
            );
        }
    }
    text + &format_omitted_count(explained.len())
}

fn format_infeasible(entry: &Infeasible, width: usize) -> String {
    let conditions = entry.constraint.iter().map(|(cause, value)| format!("{cause} is {value}"));
    let mut text =
        wrap_with_prefix("  - ", &(entry.purpose.clone() + &format_requirement_ids(&entry.requirements)), width);
    if !entry.constraint.is_empty() {
        text += &wrap_with_prefix("    wants: ", &conditions.collect::<Vec<_>>().join(", "), width);
    }
    text += if entry.conflict.len() == 1 { "    but this never holds:\n" } else { "    but these cannot all hold:\n" };
    text.extend(
        entry
            .conflict
            .iter()
            .map(|part| wrap_with_prefix(&format!("      {}", format_line_prefix(part.line)), &part.text, width)),
    );
    text
}

fn format_unresolved(entry: &Unsettled, width: usize) -> String {
    wrap_with_prefix(&format!("  - {}", format_line_prefix(entry.line)), &entry.goal, width)
        + &wrap_with_prefix("    ", &entry.reason, width)
}

fn format_line_prefix(line: usize) -> String {
    if line == 0 { String::new() } else { format!("line {line}: ") }
}

fn format_requirement_ids(ids: &[String]) -> String {
    if ids.is_empty() { String::new() } else { format!(" [{}]", ids.join(", ")) }
}

fn find_max_width<'a>(texts: impl Iterator<Item = &'a String>) -> usize {
    texts.map(|text| text.width()).max().unwrap_or(0)
}

fn align_left(text: &str, cell_width: usize) -> String {
    text.to_owned() + &" ".repeat(cell_width.saturating_sub(text.width()))
}

fn align_right(text: &str, cell_width: usize) -> String {
    " ".repeat(cell_width.saturating_sub(text.width())) + text
}
