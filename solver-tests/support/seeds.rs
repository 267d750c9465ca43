//! The seeds of the property tests.

use std::ops::Range;

/// Returns `0..default_count`, or the range `FROM..TO` in the environment variable `BORGEN_SEEDS`.
pub fn get_seeds(default_count: u64) -> Range<u64> {
    let Ok(text) = std::env::var("BORGEN_SEEDS") else { return 0..default_count };
    let range = text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    range
        .filter(|range| !range.is_empty())
        .unwrap_or_else(|| panic!("BORGEN_SEEDS is `{text}`; expected FROM..TO with FROM < TO"))
}
