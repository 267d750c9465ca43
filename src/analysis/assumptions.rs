//! Finds redundant assumptions: those implied by the declared ranges and the other assumptions.

use super::checker::Checker;
use super::explain::list_conflict_conditions;
use super::finding::{Condition, Kind};
use super::outcome::Analysis;
use super::query::Query;
use super::query_result::{ProofKind, QueryResult};
use super::step_constraints::{self, StepConstraints};
use crate::engine::encode::{AssumptionOrigin, SymbolicSpec};
use crate::engine::smtlib::{Formula, Scope};
use crate::lang::spec::{AssumptionKind, FanoutGraph};
use crate::smt::term::{Cone, Lit};

/// Checks the assumptions from last to first, and drops each redundant one before the next check, so that all reported
/// assumptions can be removed together. `allowed` gives the assumptions that share variables.
pub(super) fn find_redundant_assumptions(
    circuit: &mut SymbolicSpec<'_>,
    allowed: &StepConstraints<'_>,
    fanout: &FanoutGraph,
    analysis: &mut Analysis,
) {
    let spec = circuit.spec;
    let is_explicit = |index: usize| !matches!(spec.assumptions[index].kind, AssumptionKind::Range(_));
    // An unsatisfiable set of assumptions implies every assumption.
    let is_unsatisfiable = analysis.findings.iter().any(|finding| finding.kind == Kind::NoLegalInput);
    if is_unsatisfiable || !(0..spec.assumptions.len()).any(is_explicit) {
        return;
    }
    let mut lits = vec![Lit::TRUE; spec.assumptions.len()];
    for encoded in &circuit.assumptions {
        if let AssumptionOrigin::Assumption(index) = encoded.origin {
            lits[index] = encoded.lit;
        }
    }
    let type_constraints = step_constraints::list_type_assumptions(circuit);
    // This cannot fail: `allowed` is a satisfiable superset of these constraints.
    let Ok(type_constraints) =
        StepConstraints::new(circuit, allowed.get_reachability(), type_constraints, &allowed.input_constraints.budget)
    else {
        return;
    };
    let (mut checker, mut cone) = (Checker::new(circuit, &type_constraints, fanout, analysis), Cone::default());
    for (index, assumption) in spec.assumptions.iter().enumerate().rev().filter(|(index, _)| is_explicit(*index)) {
        let terms = &mut checker.context.circuit.terms;
        let related = allowed.input_constraints.slice_assumptions(terms, &mut cone, &[lits[index]]);
        let related_indexes: Vec<usize> = (related.iter())
            .filter_map(|encoded| {
                if let AssumptionOrigin::Assumption(related_index) = encoded.origin {
                    Some(related_index)
                } else {
                    None
                }
            })
            .filter(|&related_index| {
                related_index != index && is_explicit(related_index) && lits[related_index] != Lit::TRUE
            })
            .collect();
        let conjuncts: Vec<Lit> = [!lits[index]]
            .into_iter()
            .chain(related_indexes.iter().map(|&related_index| lits[related_index]))
            .collect();
        // The earlier assumptions come first, so that consecutive goals share the terms of their conjunction.
        let goal = terms.make_conjunction(conjuncts[1..].iter().copied().chain([conjuncts[0]]));
        let query = Query::new(
            Kind::RedundantAssumption,
            assumption.root,
            Formula::from_node(assumption.root, true).into_negated(),
        );
        let mut finding = match checker.context.solve_goal(goal, false) {
            QueryResult::Sat(_) => continue,
            QueryResult::Undecided(reason) => query.to_undecided_finding(spec, reason),
            QueryResult::Unsat(proof) => {
                lits[index] = Lit::TRUE;
                let mut conflict =
                    checker.context.feasibility.find_conflict(&checker.context.circuit.terms, &conjuncts);
                let offsets = conflict.parts.iter().filter_map(|conjunct_index| conjunct_index.checked_sub(1));
                conflict
                    .assumptions
                    .extend(offsets.map(|offset| AssumptionOrigin::Assumption(related_indexes[offset])));
                let core_indexes = conflict.assumptions.iter().filter_map(|origin| {
                    if let AssumptionOrigin::Assumption(core_index) = origin { Some(*core_index) } else { None }
                });
                match proof {
                    ProofKind::SingleStep => {
                        checker.add_proof_obligation(&query, Scope::Assuming(core_indexes.collect()))
                    }
                    ProofKind::Reachability => checker.analysis.unexported_count += 1,
                }
                let negation_text =
                    spec.format_expression(&crate::lang::spec::Expression::Node(assumption.root).with_polarity(false));
                let mut conflict_conditions = list_conflict_conditions(checker.context.circuit, &[], &conflict);
                conflict_conditions.insert(0, Condition { text: negation_text, span: assumption.span });
                let mut finding = query.to_finding(spec, "this assumption is redundant".to_owned());
                finding.conflicts = vec![conflict_conditions];
                finding
            }
        };
        finding.labels[0].0 = assumption.span;
        checker.report_finding(finding);
    }
}
