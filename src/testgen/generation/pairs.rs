//! The independence pairs of an MC/DC suite.

use serde_json::json;

use super::outcome::{Generation, GoalStatus};
use crate::engine::strategy::{IndependencePair, NoPairReason, find_independence_pairs};
use crate::suite::file::Unsettled;

impl Generation<'_> {
    /// Returns, for each cause of each decision, its independence pair among the tests or the reason why there is none.
    /// Empty unless the strategy is MC/DC.
    pub(crate) fn find_independence_pairs(&self) -> Vec<IndependencePair> {
        let Some(form) = self.strategy.get_mcdc_form() else { return Vec::new() };
        let tests: Vec<_> = self.tests.iter().map(|test| test.get_steps()).collect();
        let mut pairs = find_independence_pairs(self.spec, form, &tests);
        self.plan.explain_missing_pairs(&mut pairs);
        if !self.constraint_statuses.contains(&GoalStatus::Waived) {
            // With state, the plan may have assumed an unreachable state.
            for entry in pairs.iter_mut().filter(|entry| entry.pair == Err(NoPairReason::Missing)) {
                entry.pair = Err(NoPairReason::Undecided("no test was found for the pair that was tried".to_owned()));
            }
        }
        pairs
    }

    /// Returns the pairs as JSON. `ids` has the ID of each test.
    pub(crate) fn list_pairs_as_json(&self, ids: &[String]) -> serde_json::Value {
        let spec = self.spec;
        let entries = self.find_independence_pairs().into_iter().map(|independence| {
            let (decision, cause) = independence.format_names(spec);
            let mut entry =
                json!({"decision": decision, "cause": cause, "line": spec.sources.get_line(spec[independence.cause].span)});
            match independence.pair {
                Ok(step_indexes) => {
                    let [when_true, when_false] = step_indexes.map(|step_index| step_index.format_label(spec, &ids[step_index.test]));
                    entry["when_true"] = when_true.into();
                    entry["when_false"] = when_false.into();
                }
                Err(no_pair) => entry["no_pair"] = no_pair.to_string().into(),
            }
            entry
        });
        entries.collect()
    }

    pub(super) fn list_undecided_pairs(&self) -> Vec<Unsettled> {
        let spec = self.spec;
        let undecided = |entry: IndependencePair| {
            let Err(NoPairReason::Undecided(reason)) = entry.pair.clone() else { return None };
            Some(Unsettled {
                goal: entry.describe_goal(spec),
                line: spec.sources.get_line(spec[entry.cause].span),
                reason,
            })
        };
        self.find_independence_pairs().into_iter().filter_map(undecided).collect()
    }
}
