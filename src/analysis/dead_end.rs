//! Deadlock detection: finds a reachable state at which the assumptions allow no input. No test extends past it.
//!
//! Z3 first solves a query that is universally quantified over the inputs. That fails for deep states and nonlinear
//! terms. The fallback is counterexample-guided refinement: search for a reachable state that rejects every candidate
//! input, and add an input that this state allows to the candidates.

use super::config::MAX_DEAD_END_REFINEMENTS;
use super::explain::{format_assignment, list_conflict_conditions};
use super::finding::{Condition, Finding, Kind};
use super::outcome::Analysis;
use super::query_context::QueryContext;
use super::query_result::QueryResult;
use super::sequence_search::replay_sequence;
use super::step_constraints::{StepConstraints, encode_assignment, list_type_assumptions};
use super::witness::Witness;
use crate::engine::encode::{
    Assumption, AssumptionOrigin, Encoding, PartialValue, SymbolicSpec, SymbolicValue, encode_nodes,
};
use crate::engine::feasibility::{FeasibilityChecker, InputConstraints, Verdict};
use crate::engine::reachability::{ReachabilityModel, SHALLOW_BMC_DEPTH, format_undecided_reason};
use crate::lang::spec::{Value, VariableId};
use crate::smt::solver::Solver;
use crate::smt::term::{Cone, Lit, TransitionSystem};

enum StateStatus {
    /// The value of each variable at a step that the assumptions allow in this state.
    Allowed(Vec<Value>),
    DeadEnd(Box<Finding>),
    Undecided,
}

pub(super) fn find_dead_end(circuit: &mut SymbolicSpec<'_>, allowed: &StepConstraints<'_>, analysis: &mut Analysis) {
    let Some((reachability, final_constraints)) = &allowed.sequential else { return };
    let (terms, budget) = (&mut circuit.terms, &final_constraints.budget);
    let state_lits =
        reachability.system.registers.iter().map(|register| Lit::from_term(terms.vars()[register.var.index()]));
    let assumptions = final_constraints.slice_assumptions(terms, &mut Cone::default(), &state_lits.collect::<Vec<_>>());
    if assumptions.is_empty() {
        return;
    }
    let is_allowed = terms.make_conjunction(assumptions.iter().map(|assumption| assumption.lit));
    let system =
        TransitionSystem { target: terms.make_or(is_allowed, !reachability.invariant), ..reachability.system.clone() }
            .slice_to_target(terms);
    let mut solver = Solver::new(budget);
    if solver.prove_deadlock_free(terms, &system) {
        analysis.unexported_count += 1;
        return;
    }
    let input_sequence = solver.find_deadlock_trace(terms, &system, budget.max_steps().min(SHALLOW_BMC_DEPTH));
    let witness = input_sequence
        .filter(|input_vectors| !input_vectors.is_empty())
        .and_then(|input_vectors| replay_sequence(circuit, &input_vectors));
    let initial_status = match witness {
        Some(witness) => check_last_state(circuit, final_constraints, witness),
        None => StateStatus::Allowed(
            circuit.decode_values(final_constraints.create_local_search(&circuit.terms).get_values()),
        ),
    };
    let final_status = match initial_status {
        StateStatus::Allowed(step) => {
            refine_candidate_inputs(circuit, reachability, final_constraints, &assumptions, step)
        }
        status => Some(status),
    };
    match final_status {
        None => analysis.unexported_count += 1,
        Some(StateStatus::DeadEnd(finding)) => analysis.findings.push(*finding),
        Some(_) => {
            let message = "could not decide whether the assumptions allow an input at each state".to_owned();
            let finding = Finding::new(Kind::DeadEnd, message, None, None);
            analysis.findings.push(Finding { undecided: Some(format_undecided_reason(budget.max_steps())), ..finding });
        }
    }
}

/// Runs the refinement loop, with the inputs of `step` as the first candidate. Returns `None` if every reachable state
/// allows one of the candidates.
fn refine_candidate_inputs(
    circuit: &mut SymbolicSpec<'_>,
    reachability: &ReachabilityModel,
    final_constraints: &InputConstraints,
    assumptions: &[Assumption],
    mut step: Vec<Value>,
) -> Option<StateStatus> {
    let Ok(type_constraints) =
        StepConstraints::new(circuit, Some(reachability), list_type_assumptions(circuit), &final_constraints.budget)
    else {
        return Some(StateStatus::Undecided);
    };
    let (mut context, mut rejects_candidates) = (QueryContext::new(circuit, &type_constraints), Lit::TRUE);
    for _ in 0..MAX_DEAD_END_REFINEMENTS {
        let allows_candidate = encode_allowing_states(context.circuit, assumptions, &step);
        rejects_candidates = context.circuit.terms.make_and(rejects_candidates, !allows_candidate);
        let witness = match context.solve_goal(rejects_candidates, true) {
            QueryResult::Unsat(_) => return None,
            QueryResult::Sat(Some(witness)) => witness,
            _ => break,
        };
        match check_last_state(context.circuit, final_constraints, witness) {
            StateStatus::Allowed(next_step) => step = next_step,
            status => return Some(status),
        }
    }
    Some(StateStatus::Undecided)
}

/// Returns the condition on the state under which none of `assumptions` is false for the inputs of `step`.
fn encode_allowing_states(circuit: &mut SymbolicSpec<'_>, assumptions: &[Assumption], step: &[Value]) -> Lit {
    let (spec, terms) = (circuit.spec, &mut circuit.terms);
    let inputs =
        step[..spec.get_inputs().len()].iter().map(|value| PartialValue::from_total(SymbolicValue::from_value(value)));
    let variables: Vec<PartialValue> =
        inputs.chain(circuit.encodings[spec.get_inputs().len()..].iter().map(Encoding::get_partial_value)).collect();
    let node_values = encode_nodes(terms, spec, &variables, |_, _, _| None);
    assumptions.iter().fold(Lit::TRUE, |conjunction, assumption| {
        let AssumptionOrigin::Assumption(index) = assumption.origin else { return conjunction };
        let condition = &node_values[spec.assumptions[index].root.index()];
        let is_not_false = terms.make_or(!condition.defined, condition.value.as_lit());
        terms.make_and(conjunction, is_not_false)
    })
}

fn check_last_state(
    circuit: &mut SymbolicSpec<'_>,
    final_constraints: &InputConstraints,
    mut witness: Witness,
) -> StateStatus {
    let (spec, step) = (circuit.spec, witness.get_last_step().to_vec());
    let states: Vec<VariableId> = spec.list_state_variables().map(|(state, ..)| state).collect();
    let encode_state_value =
        |state: &VariableId| encode_assignment(circuit, [(state.index(), &step[state.index()])].into_iter());
    let conjuncts: Vec<Lit> = states.iter().map(encode_state_value).collect();
    let (is_at_state, mut feasibility) =
        (circuit.terms.make_conjunction(conjuncts.iter().copied()), FeasibilityChecker::new(final_constraints));
    let conflict = match feasibility.find_witness(&circuit.terms, is_at_state) {
        Ok(local_search) => return StateStatus::Allowed(circuit.decode_values(local_search.get_values())),
        Err(Verdict::Infeasible) => feasibility.find_conflict(&circuit.terms, &conjuncts),
        Err(_) => return StateStatus::Undecided,
    };
    // No input is allowed at the last step, so it repeats the previous inputs to keep the witness short.
    if let [.., previous_step, last_step] = &mut witness.steps[..] {
        last_step[..spec.get_inputs().len()].clone_from_slice(&previous_step[..spec.get_inputs().len()]);
    }
    witness.relevant_variables = conflict.parts.iter().map(|&index| states[index]).collect();
    let format_state = |&state: &VariableId| format_assignment(spec, state, &step[state.index()]);
    let conflict_conditions: Vec<Condition> = witness
        .relevant_variables
        .iter()
        .map(format_state)
        .chain(list_conflict_conditions(circuit, &[], &conflict))
        .collect();
    let message = "at a reachable state, the assumptions allow no input".to_owned();
    let finding =
        Finding::new(Kind::DeadEnd, message, None, conflict_conditions.last().map(|condition| condition.span))
            .with_help("every sequence ends in that state; if the program continues, weaken an assumption");
    StateStatus::DeadEnd(Box::new(Finding {
        witnesses: vec![witness],
        conflicts: vec![conflict_conditions],
        ..finding
    }))
}
