//! Formats MC/DC independence pairs for the terminal.

use super::text::{format_list, wrap_with_prefix};
use crate::engine::strategy::IndependencePair;
use crate::lang::spec::Spec;

/// Formats one line for each cause, those without a pair first. `get_test_id` maps a test index to its ID.
pub fn format_pair_table<'a>(
    spec: &Spec,
    pairs: impl IntoIterator<Item = &'a IndependencePair>,
    get_test_id: impl Fn(usize) -> &'a str,
    width: usize,
) -> String {
    let mut pairs: Vec<&IndependencePair> = pairs.into_iter().collect();
    pairs.sort_by_key(|entry| entry.pair.is_ok());
    format_list("Independence pairs", &pairs, |entry| {
        let (decision, cause) = entry.format_names(spec);
        let pair_text = match entry.pair.as_ref().map(|step_indexes| {
            step_indexes.map(|step_index| step_index.format_label(spec, get_test_id(step_index.test)))
        }) {
            Ok([when_true, when_false]) => format!("true in {when_true}, false in {when_false}"),
            Err(reason) => format!("no pair, as {reason}"),
        };
        wrap_with_prefix("  ", &format!("`{cause}` in {decision}: {pair_text}"), width.max(40))
    })
}
