//! Runs the planner of the selected strategy.

use super::bor;
use super::case::CaseSplit;
use super::config::MAX_MI_PRODUCTS;
use super::decision::list_decisions;
use super::mcdc::McdcForm;
use super::options::{LimitError, PlanningOptions, Strategy};
use super::plan::Plan;
use super::planner::Planner;
use crate::engine::encode::SymbolicSpec;
use crate::engine::feasibility::InputConstraints;

impl Strategy {
    /// Returns the constraints for every decision of the spec.
    pub(crate) fn build_plan(
        self,
        circuit: &mut SymbolicSpec<'_>,
        input_constraints: &InputConstraints,
        options: PlanningOptions<'_>,
    ) -> Result<Plan, LimitError> {
        let mut planner = Planner::new(circuit, input_constraints);
        let decisions = list_decisions(planner.circuit, &mut planner.plan.conditions);
        match self {
            Strategy::BorMi => {
                planner.plan_each_decision(&decisions, |planner, root| planner.build_bor_mi_sets(root, false))
            }
            Strategy::Mi => planner.plan_each_decision(&decisions, |planner, root| {
                planner.build_mi_sets_with_fallback(true, &[root], MAX_MI_PRODUCTS)
            }),
            Strategy::Bor | Strategy::Bro | Strategy::Bre => {
                bor::check_occurrence_count(planner.circuit.spec, &decisions)?;
                let split = CaseSplit::from_strategy(self, planner.circuit.spec, options.parameters);
                planner.plan_each_decision(&decisions, |planner, root| planner.build_bor_sets(root, &split));
                planner.reuse_seed_tests(&decisions, &split, options.seed_tests);
                if self != Strategy::Bor {
                    planner.add_weaker_case_constraints(&decisions, &split);
                }
            }
            Strategy::Mcdc => planner.plan_mcdc(&decisions, McdcForm::UniqueCause, input_constraints, options)?,
            Strategy::MaskingMcdc => planner.plan_mcdc(&decisions, McdcForm::Masking, input_constraints, options)?,
            Strategy::Elmendorf => planner.plan_elmendorf(&decisions)?,
            Strategy::Partition if options.parameters.nodes.is_empty() => {
                planner.plan_operator_partition(&decisions)?
            }
            Strategy::Partition => planner.plan_named_partition(&options.parameters.nodes)?,
            Strategy::Exhaustive => planner.plan_exhaustive(&decisions)?,
            Strategy::Branch => planner.plan_each_decision(&decisions, |planner, root| planner.build_cause_sets(root)),
            Strategy::CompleteBranch => planner.plan_complete_branch(&decisions),
            Strategy::Relational => planner.plan_relational(&decisions),
            Strategy::None => {}
        }
        if matches!(self, Strategy::BorMi | Strategy::Mcdc | Strategy::MaskingMcdc) {
            planner.plan_selections();
        }
        planner.limit_error.take().map_or_else(|| Ok(planner.into_plan()), Err)
    }
}
