//! Enumerates the valid inputs that satisfy a condition, by adding a blocking clause for each solution.

use serde_json::{Value as Json, json};

use super::finding::{Condition, Finding, add_conflict_notes, conflict_to_json};
use super::query_context::QueryContext;
use super::query_result::QueryResult;
use super::spec_error::SpecError;
use super::step_constraints::{self, StepConstraints, encode_assignment};
use super::validation::{encode_with_reachability, validate_condition};
use super::witness::{Witness, value_to_json};
use crate::base::source::{Diagnostic, Severity};
use crate::engine::strategy::NodeLiteral;
use crate::lang::spec::{NodeId, Role, Spec, Value};
use crate::smt::solver::ResourceLimits;
use crate::smt::term::Cone;

#[derive(Debug, Clone)]
pub struct SolveResult {
    /// Distinct valid inputs that satisfy the condition.
    pub solutions: Vec<Witness>,
    pub remainder: RemainingSolutions,
}

/// Whether further solutions exist.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RemainingSolutions {
    /// The requested count was reached, so no further query was made.
    NotSearched,
    /// No further solution exists. If there is no solution at all, this has the conflicts that prove it.
    None(Vec<Vec<Condition>>),
    NoDecimal,
    Undecided(String),
}

/// Finds up to `count` inputs that satisfy `condition`, a node from [`Spec::with_condition`]. Solutions that differ in
/// the support of `condition` come first.
pub fn find_solutions(
    spec: &Spec,
    condition: NodeId,
    count: usize,
    budget: &ResourceLimits,
) -> Result<SolveResult, SpecError> {
    let (mut circuit, reachability) = encode_with_reachability(spec, budget);
    validate_condition(circuit.clone(), reachability.as_ref(), condition, budget)?;
    let valid_assumptions = step_constraints::list_valid_assumptions(&circuit);
    let constraints = StepConstraints::new(&mut circuit, reachability.as_ref(), valid_assumptions, budget)
        .map_err(|error| SpecError::from_findings(spec, &[Finding::from_no_valid_input(&circuit, error)]))?;
    let goal = circuit.encode_condition(&condition.into());
    let mut context = QueryContext::new(&mut circuit, &constraints);
    let support = Cone::default().list_support(&context.circuit.terms, goal).iter().map(|var| var.index()).collect();
    let (mut solutions, mut remainder) = (Vec::<Witness>::new(), RemainingSolutions::NotSearched);
    for blocked_variables in [support, (0..spec.variables.len()).collect::<Vec<usize>>()] {
        let (mut blocked_goal, mut blocked_count) = (goal, 0);
        remainder = loop {
            if solutions.len() >= count {
                break RemainingSolutions::NotSearched;
            }
            for solution in &solutions[blocked_count..] {
                let is_same_solution = encode_assignment(
                    context.circuit,
                    blocked_variables.iter().map(|&index| (index, &solution.get_last_step()[index])),
                );
                blocked_goal = context.circuit.terms.make_and(blocked_goal, !is_same_solution);
            }
            blocked_count = solutions.len();
            match context.solve_goal(blocked_goal, true) {
                QueryResult::Sat(Some(witness)) => solutions.push(validate_solution(spec, condition, witness)?),
                QueryResult::Sat(None) => break RemainingSolutions::NoDecimal,
                QueryResult::Unsat(_) => break RemainingSolutions::None(Vec::new()),
                QueryResult::Undecided(reason) => break RemainingSolutions::Undecided(reason),
            }
        };
        if solutions.is_empty() {
            break;
        }
    }
    if let (RemainingSolutions::None(conflicts), []) = (&mut remainder, &solutions[..]) {
        *conflicts = context.find_conflicts(&[NodeLiteral::from_node(condition)]).unwrap_or_default();
    }
    Ok(SolveResult { solutions, remainder })
}

fn validate_solution(spec: &Spec, condition: NodeId, witness: Witness) -> Result<Witness, SpecError> {
    let evaluation = witness.evaluate_last_step(spec);
    if evaluation.illegal().is_some() || evaluation[condition] != Value::Bool(true) {
        return Err(SpecError::Undecided("internal error: the reference evaluator rejected a solution".into()));
    }
    Ok(witness)
}

impl SolveResult {
    /// Returns the diagnostic for an unsatisfiable condition. `spec` is the original without the condition, and only
    /// its text is labelled.
    pub fn explain_unsat(&self, spec: &Spec) -> Diagnostic {
        let conflicts = if let RemainingSolutions::None(conflicts) = &self.remainder { &conflicts[..] } else { &[] };
        let noun = if spec.has_state() { "sequence" } else { "input" };
        let mut diagnostic = add_conflict_notes(
            Diagnostic::new(Severity::Note, format!("no legal {noun} meets the condition")),
            conflicts,
            spec.has_state(),
        );
        diagnostic.labels.retain(|(span, _)| spec.sources.contains_span(*span));
        diagnostic
    }

    /// `spec` is the original without the condition.
    pub fn to_json(&self, spec: &Spec) -> Json {
        let step_to_json = |values: &Vec<Value>| {
            let evaluation = spec.evaluate(values.clone());
            let variables_to_json = |is_selected: fn(Role) -> bool| -> Json {
                let variables = spec.variables.iter().zip(values).filter(|(variable, _)| is_selected(variable.role));
                variables.map(|(variable, value)| (variable.name.clone(), value_to_json(spec, value))).collect()
            };
            let result_to_json = |definition| {
                (spec.format_reference(definition), value_to_json(spec, &evaluation[spec[definition].root]))
            };
            json!({
                "inputs": variables_to_json(|role| role == Role::Input),
                "state": variables_to_json(|role| matches!(role, Role::State { .. })),
                "observed": variables_to_json(|role| role == Role::Observed),
                "results": spec.list_computed_definitions().map(result_to_json).collect::<Json>(),
            })
        };
        let solution_to_json =
            |witness: &Witness| json!({"steps": witness.steps.iter().map(step_to_json).collect::<Json>()});
        let (status, conflicts, reason) = match &self.remainder {
            RemainingSolutions::NotSearched => ("unasked", &[][..], None),
            RemainingSolutions::None(conflicts) => ("none", &conflicts[..], None),
            RemainingSolutions::NoDecimal => ("no-decimal", &[][..], None),
            RemainingSolutions::Undecided(reason) => ("undecided", &[][..], Some(reason)),
        };
        json!({
            "solutions": self.solutions.iter().map(solution_to_json).collect::<Json>(),
            "more": status,
            "conflicts": conflicts.iter().map(|conflict| conflict_to_json(spec, conflict)).collect::<Json>(),
            "reason": reason,
        })
    }
}
