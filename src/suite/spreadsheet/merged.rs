//! Copies the value of a merged range into each of its cells.

use calamine::Dimensions;

use super::record::{CellProperties, Record};

/// A sweep over the merged ranges of a sheet. Records must be passed in row order.
pub(super) struct MergedRanges<'r> {
    /// The ranges that start below the previous record, sorted by their first row.
    upcoming: &'r [Dimensions],
    /// The ranges that intersect the previous record, each with the text and properties of its first cell.
    active: Vec<(Dimensions, String, CellProperties)>,
}

impl<'r> MergedRanges<'r> {
    pub(super) fn new(sorted_ranges: &'r [Dimensions]) -> MergedRanges<'r> {
        MergedRanges { upcoming: sorted_ranges, active: Vec::new() }
    }

    pub(super) fn fill_record(&mut self, record: &mut Record) {
        let row = record.row as u32 - 1;
        let (started, upcoming) = self.upcoming.split_at(self.upcoming.partition_point(|range| range.start.0 <= row));
        self.upcoming = upcoming;
        self.active.retain(|(range, ..)| range.end.0 >= row);
        self.active.extend(started.iter().filter(|range| range.start.0 == row).filter_map(|&range| {
            let field_index = range.start.1 as usize;
            let text = record.fields.get(field_index).filter(|text| !text.is_empty())?;
            Some((range, text.to_owned(), record.get_properties(field_index)))
        }));
        let Some(width) = self.active.iter().map(|(range, ..)| range.end.1 as usize + 1).max() else { return };
        let mut texts: Vec<&str> = record.fields.iter().collect();
        texts.resize(texts.len().max(width), "");
        record.properties.resize(texts.len(), CellProperties::default());
        for (range, text, properties) in &self.active {
            for column in range.start.1..=range.end.1 {
                let (is_merged_from_above, is_merged_from_left) = (row > range.start.0, column > range.start.1);
                texts[column as usize] = text;
                record.properties[column as usize] =
                    CellProperties { is_merged_from_above, is_merged_from_left, ..*properties };
            }
        }
        record.fields = texts.into();
    }
}
