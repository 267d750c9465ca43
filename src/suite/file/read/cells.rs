//! Deserializes the `inputs` or the `expect` mapping of one step.

use std::borrow::Cow;
use std::cell::RefCell;

use serde::de::{Error, MapAccess};

use super::context::{ColumnNames, ReaderContext};
use super::seeds::{MapOf, MappingReader, OneOrMore, Scalar};
use crate::suite::codec::{Cell, parse_yaml_scalar};

/// YAML's merge key. Among the merged mappings, the first has precedence.
pub(super) const MERGE_KEY: &str = "<<";
/// The maximum number of cells to preallocate for a row.
const MAX_PREALLOCATED_CELLS: usize = 64;

#[derive(Clone, Copy)]
struct Row<'c, 'de>(&'c ReaderContext<'de>, &'c RefCell<ColumnNames>);

impl<'de> MappingReader<'de> for Row<'_, 'de> {
    /// `None` is an absent key. An explicit null is `Some(Cell::Missing)`, which overrides a merged value.
    type Value = Vec<Option<Cell>>;
    const EXPECTED: &'static str = "a mapping of names to values, such as {level: 5, failed: true}";

    fn read_entries<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let Row(context, names) = self;
        let mut cells: Vec<Option<Cell>> = Vec::with_capacity(names.borrow().names.len().min(MAX_PREALLOCATED_CELLS));
        let mut merged_rows = Vec::new();
        loop {
            let resolve_column = |key: Cow<'de, str>| {
                if context.is_plain() && key.starts_with(|first: char| first.is_ascii_digit()) {
                    return Err(format!(
                        "`{key}` is not a valid name; write a number without commas, such as 20000 or 0.5"
                    ));
                }
                if context.is_plain() && key.contains([':', '=']) {
                    return Err(format!(
                        "`{key}` is not a valid name; write `name: value`, with a space after the colon"
                    ));
                }
                let column = (key != MERGE_KEY).then(|| names.borrow_mut().intern_name(&key));
                match column.and_then(|column| cells.get(column)) {
                    Some(Some(_)) => Err(format!("duplicate key `{key}`")),
                    _ => Ok(column),
                }
            };
            match map.next_key_seed(Scalar(context, resolve_column))? {
                None => break,
                Some(None) => merged_rows.extend(map.next_value_seed(OneOrMore(context, MapOf(context, self)))?),
                Some(Some(column)) => {
                    if column >= cells.len() {
                        context.count_omitted_values(column - cells.len()).map_err(A::Error::custom)?;
                        cells.resize(column + 1, None);
                    }
                    let parse_cell =
                        |text| parse_yaml_scalar(text, context.is_plain()).map_err(|error| error.to_string());
                    cells[column] = Some(map.next_value_seed(Scalar(context, parse_cell))?);
                }
            }
        }
        for merged_row in merged_rows {
            cells.resize(cells.len().max(merged_row.len()), None);
            for (cell, inherited) in cells.iter_mut().zip(merged_row).filter(|(cell, _)| cell.is_none()) {
                *cell = inherited;
            }
        }
        Ok(cells)
    }
}

/// Reads the next value of `map` as a row of cells indexed by `names`, and adds new column names to `names`.
pub(super) fn read_row<'de, A: MapAccess<'de>>(
    context: &ReaderContext<'de>,
    names: &RefCell<ColumnNames>,
    map: &mut A,
) -> Result<Vec<Cell>, A::Error> {
    let cells = map.next_value_seed(MapOf(context, Row(context, names)))?;
    Ok(cells.into_iter().map(|cell| cell.unwrap_or(Cell::Missing)).collect())
}
