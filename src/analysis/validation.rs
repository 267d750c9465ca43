//! The checks that `generate` and `solve` run first, and the setup that they share with `check`.

use super::checker::Checker;
use super::config::NONFATAL_BUDGET_FACTOR;
use super::finding::{self, Finding};
use super::outcome::Analysis;
use super::spec_error::SpecError;
use super::step_constraints::{self, StepConstraints};
use crate::engine::encode::SymbolicSpec;
use crate::engine::reachability::ReachabilityModel;
use crate::lang::spec::{FanoutGraph, NodeId, Spec};
use crate::smt::solver::ResourceLimits;

/// Returns an error if the spec has a fatal defect, such as a gap or no valid input. Otherwise returns its other
/// defects, found with `NONFATAL_BUDGET_FACTOR` of `budget`.
pub fn validate_spec(
    circuit: SymbolicSpec<'_>,
    reachability: Option<&ReachabilityModel>,
    budget: &ResourceLimits,
) -> Result<Vec<Finding>, SpecError> {
    let spec = circuit.spec;
    let analysis = run_analysis(circuit, reachability, None, budget, |circuit, constraints, fanout, analysis| {
        Checker::new(circuit, constraints, fanout, analysis).find_ambiguities();
        if analysis.findings.is_empty() {
            constraints.input_constraints.budget =
                ResourceLimits::new(budget.factor() * NONFATAL_BUDGET_FACTOR).with_max_steps(budget.max_steps());
            Checker::new(circuit, constraints, fanout, analysis).find_nonfatal_defects();
        }
    });
    SpecError::check_findings(spec, &analysis.findings).map(|()| analysis.findings)
}

/// Like [`validate_spec`], but checks only for fatal defects, in the results and in `condition`.
pub(super) fn validate_condition(
    circuit: SymbolicSpec<'_>,
    reachability: Option<&ReachabilityModel>,
    condition: NodeId,
    budget: &ResourceLimits,
) -> Result<(), SpecError> {
    let spec = circuit.spec;
    let analysis =
        run_analysis(circuit, reachability, Some(condition), budget, |circuit, constraints, fanout, analysis| {
            Checker::new(circuit, constraints, fanout, analysis).find_ambiguities();
        });
    SpecError::check_findings(spec, &analysis.findings)
}

pub(super) fn encode_with_reachability<'s>(
    spec: &'s Spec,
    budget: &ResourceLimits,
) -> (SymbolicSpec<'s>, Option<ReachabilityModel>) {
    let mut circuit = SymbolicSpec::new(spec);
    let reachability = ReachabilityModel::from_circuit(&mut circuit, budget).map(|(reachability, _)| reachability);
    (circuit, reachability)
}

/// Checks that a valid input exists, and then calls `run_checks` if the assumptions allow any step.
pub(super) fn run_analysis<'s, 'm>(
    mut circuit: SymbolicSpec<'s>,
    reachability: Option<&'m ReachabilityModel>,
    condition: Option<NodeId>,
    budget: &ResourceLimits,
    run_checks: impl FnOnce(&mut SymbolicSpec<'s>, &mut StepConstraints<'m>, &FanoutGraph, &mut Analysis),
) -> Analysis {
    let (spec, mut analysis) = (circuit.spec, Analysis::default());
    let (valid_assumptions, relaxed_assumptions) =
        (step_constraints::list_valid_assumptions(&circuit), step_constraints::list_relaxed_assumptions(&mut circuit));
    let are_equal = valid_assumptions == relaxed_assumptions;
    let mut constraints = match StepConstraints::new(&mut circuit, reachability, valid_assumptions, budget) {
        Ok(constraints) => Some(constraints),
        Err(error) => {
            analysis.proof_obligations.extend(step_constraints::build_unsat_obligation(spec, &error));
            analysis.findings.push(Finding::from_no_valid_input(&circuit, error));
            None
        }
    };
    if !are_equal {
        match StepConstraints::new(&mut circuit, reachability, relaxed_assumptions, budget) {
            Err(error) if constraints.take().is_some() => {
                analysis.findings.push(Finding::from_no_valid_input(&circuit, error));
            }
            result => constraints = result.ok(),
        }
    }
    if let Some(constraints) = &mut constraints {
        run_checks(
            &mut circuit,
            constraints,
            &FanoutGraph::new(spec, spec.list_evaluated_roots().chain(condition)),
            &mut analysis,
        );
    }
    finding::finalize_findings(spec, &mut analysis.findings);
    analysis
}
