//! Cells as JSON, for a program's input and for reports. Numbers are exact decimals.

use serde::ser::{Error, Serialize, Serializer};
use serde_json::value::RawValue;

use super::cell::Cell;

struct JsonCell<'a>(&'a Cell);

impl Serialize for JsonCell<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Cell::Missing => out.serialize_none(),
            Cell::Bool(boolean) => out.serialize_bool(*boolean),
            Cell::Number(number) => RawValue::from_string(number.to_string()).map_err(Error::custom)?.serialize(out),
            Cell::Text(text) => out.serialize_str(text),
        }
    }
}

/// Serializes (name, cell) pairs as a JSON object, in order.
pub struct JsonObject<'a>(pub Vec<(&'a str, &'a Cell)>);

impl Serialize for JsonObject<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(name, cell)| (name, JsonCell(cell))))
    }
}

/// Formats `entries` as a JSON object on one line.
pub fn format_json_object<'a>(entries: impl Iterator<Item = (&'a str, &'a Cell)>) -> String {
    serde_json::to_string(&JsonObject(entries.collect())).expect("a decimal is a JSON number")
}
