//! Pre-serialized JSON, which needs far less memory than a `Json` tree.

use serde_json::Value as Json;
use serde_json::value::RawValue;

pub fn to_raw_json(entry: &Json) -> Box<RawValue> {
    serde_json::value::to_raw_value(entry).expect("JSON serialization cannot fail")
}
