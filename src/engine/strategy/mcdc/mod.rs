//! MC/DC (Chilenski and Miller, 1994): for each distinct cause of a decision, an independence pair of tests shows that
//! the cause independently affects the decision.

mod emit;
mod masking;
mod model;
mod netlist;
mod pairs;
mod self_composition;
mod unique_cause;

use std::cell::OnceCell;

use rayon::prelude::*;

pub use model::{IndependencePair, McdcForm, NoPairReason};
pub(super) use netlist::DecisionNetlist;
pub(super) use pairs::list_useful_rows;
use self_composition::SelfComposition;

use super::assertions::TestSteps;
use super::condition::ConditionStore;
use super::decision::{Decision, list_decisions};
use super::options::{LimitError, PlanningOptions};
use super::plan::{Plan, check_suite_size};
use super::planner::Planner;
use super::rows::collect_distinct_rows;
use crate::engine::encode::SymbolicSpec;
use crate::engine::feasibility::InputConstraints;
use crate::lang::spec::Spec;

/// Returns the pair in `tests` of each cause of each decision, using only the evaluator. Ignores invalid tests. A cause
/// without a pair gets [`NoPairReason::Missing`]; [`Plan::explain_missing_pairs`] refines that reason.
pub fn find_independence_pairs(spec: &Spec, form: McdcForm, tests: &[TestSteps<'_>]) -> Vec<IndependencePair> {
    find_pairs_within_limit(usize::MAX, spec, [form], tests).map(|[pairs]| pairs).unwrap_or_default()
}

/// Returns the pairs for each of `forms`, or `None` if the decisions have more than `max_causes` causes in total.
pub fn find_pairs_within_limit<const N: usize>(
    mut max_causes: usize,
    spec: &Spec,
    forms: [McdcForm; N],
    tests: &[TestSteps<'_>],
) -> Option<[Vec<IndependencePair>; N]> {
    let (mut circuit, mut conditions) = (SymbolicSpec::new(spec), ConditionStore::default());
    let netlists = list_decisions(&mut circuit, &mut conditions).into_iter().map(|decision| {
        let netlist = DecisionNetlist::new(&circuit, decision);
        max_causes = max_causes.checked_sub(netlist.causes.len())?;
        Some(netlist)
    });
    let netlists: Vec<DecisionNetlist> = netlists.collect::<Option<_>>()?;
    let rows: Vec<_> =
        collect_distinct_rows(spec, &conditions, netlists.iter().map(DecisionNetlist::create_reader).collect(), tests)
            .collect();
    Some(forms.map(|form| {
        let form_pairs = netlists.par_iter().zip(&rows).flat_map_iter(|(netlist, rows)| {
            netlist.causes.iter().zip(pairs::select_pairs(netlist, form, rows)).map(|(&cause, pair)| {
                let pair = pair.map(|pair| pair.map(|row| rows[row].step_index)).ok_or(NoPairReason::Missing);
                IndependencePair { decision: netlist.decision.node, cause, pair }
            })
        });
        form_pairs.collect()
    }))
}

impl Plan {
    /// Replaces the reason of each missing pair with the one that this MC/DC plan recorded, if any.
    pub fn explain_missing_pairs(&self, pairs: &mut [IndependencePair]) {
        for entry in pairs {
            if let (Err(reason), Some(recorded)) = (&mut entry.pair, self.unpaired.get(&(entry.decision, entry.cause)))
            {
                *reason = recorded.clone();
            }
        }
    }
}

impl Planner<'_, '_> {
    pub(super) fn plan_mcdc(
        &mut self,
        decisions: &[Decision],
        form: McdcForm,
        input_constraints: &InputConstraints,
        guide: PlanningOptions<'_>,
    ) -> Result<(), LimitError> {
        let spec = self.circuit.spec;
        let netlists: Vec<DecisionNetlist> =
            decisions.iter().map(|&decision| DecisionNetlist::new(self.circuit, decision)).collect();
        if form == McdcForm::UniqueCause {
            netlists.iter().try_for_each(|netlist| check_suite_size(spec, netlist.causes.len() + 1))?;
        }
        let (readers, seed_rows) =
            (netlists.iter().map(DecisionNetlist::create_reader), if guide.minimize { &[] } else { guide.seed_tests });
        let seed_rows = collect_distinct_rows(spec, &self.plan.conditions, readers.collect(), seed_rows);
        let composed_constraints = OnceCell::new();
        let mut self_composition =
            SelfComposition::new(self.circuit.terms.clone(), input_constraints, &composed_constraints);
        for (netlist, rows) in netlists.iter().zip(seed_rows) {
            self.begin_decision(netlist.decision);
            match form {
                McdcForm::UniqueCause => unique_cause::plan_unique_cause(
                    self,
                    &mut self_composition,
                    input_constraints,
                    netlist,
                    &rows,
                    guide.minimize,
                ),
                McdcForm::Masking => self.plan_masking(netlist, &rows),
            }
        }
        Ok(())
    }
}
