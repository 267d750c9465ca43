//! A witness: the steps that satisfy a goal, with the subset of variables that is sufficient for it.

use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};

use super::config::MAX_SEQUENCE_LINES;
use crate::engine::encode::SymbolicSpec;
use crate::lang::spec::{Evaluation, Expression, Spec, Value, VariableId};
use crate::smt::local_search::LocalSearchSolver;
use crate::smt::term::{Lit, Model, Term, TermStore};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Witness {
    /// The value of every variable at each step. The goal holds at the last step.
    pub steps: Vec<Vec<Value>>,
    /// The sorted variables whose values at the last step imply the goal. All others are don't-cares.
    pub relevant_variables: Vec<VariableId>,
    pub region: Option<Region>,
}

/// The values of one input for which the goal holds while the other variables are fixed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Region {
    pub input: VariableId,
    /// An expression in the spec language, such as `age in [65..69]`.
    pub text: String,
}

impl Witness {
    /// Builds a one-step witness with rounded values from `local_search`, in which `goal` is asserted.
    pub(super) fn from_local_search(
        circuit: &SymbolicSpec<'_>,
        mut local_search: LocalSearchSolver,
        goal: Lit,
    ) -> Witness {
        for encoding in &circuit.encodings {
            local_search.round_value(&circuit.terms, encoding.var, &encoding.default_value, &encoding.unit);
        }
        let mut witness = Witness {
            steps: vec![circuit.decode_values(local_search.get_values())],
            relevant_variables: Vec::new(),
            region: None,
        };
        witness.select_relevant_variables(circuit, goal);
        witness
    }

    /// Sets `relevant_variables` to variables whose values at the last step imply `goal`.
    pub(super) fn select_relevant_variables(&mut self, circuit: &SymbolicSpec<'_>, goal: Lit) {
        self.relevant_variables = find_justifying_variables(&circuit.terms, &mut self.to_model(circuit), goal);
    }

    pub(super) fn to_model(&self, circuit: &SymbolicSpec<'_>) -> Model {
        let mut model = Model::default();
        model.resize_tables(&circuit.terms);
        for (encoding, value) in circuit.encodings.iter().zip(self.get_last_step()) {
            model.set_value(encoding.var, encoding.encode(value));
        }
        model
    }

    pub fn get_last_step(&self) -> &[Value] {
        self.steps.last().map_or(&[], Vec::as_slice)
    }

    /// Without state, only the witness of a `safety` violation can have several steps.
    fn is_sequence(&self, spec: &Spec) -> bool {
        spec.has_state() || self.steps.len() > 1
    }

    pub fn evaluate_last_step<'s>(&self, spec: &'s Spec) -> Evaluation<'s> {
        spec.evaluate(self.get_last_step().to_vec())
    }

    /// Formats the relevant variables, as in `age in [65..69] (such as 65), member = true`.
    pub fn describe_values(&self, spec: &Spec) -> String {
        let format_variable = |&variable: &VariableId| {
            let value =
                spec.format_expression(&Expression::from_literal(self.get_last_step()[variable.index()].clone()));
            match &self.region {
                Some(region) if region.input == variable => format!("{} (such as {value})", region.text),
                _ => format!("{} = {value}", spec[variable].name),
            }
        };
        let values: Vec<String> = self.relevant_variables.iter().map(format_variable).collect();
        let values = if values.is_empty() { "any input".to_owned() } else { values.join(", ") };
        if self.is_sequence(spec) { format!("{values}, at step {}", self.steps.len()) } else { values }
    }

    /// Returns a line with all inputs of the first step, and a line for each step that changes an input. Returns no
    /// lines unless the witness is a sequence.
    pub fn describe_sequence(&self, spec: &Spec) -> Vec<String> {
        let inputs = spec.get_inputs();
        if !self.is_sequence(spec) || inputs.is_empty() {
            return Vec::new();
        }
        let (mut lines, mut first_number, mut previous_step) = (Vec::new(), 1, &[][..]);
        for equal_steps in self.steps.chunk_by(|step_a, step_b| step_a[..inputs.len()] == step_b[..inputs.len()]) {
            let (step, last_number) = (&equal_steps[0][..], first_number + equal_steps.len() - 1);
            let changed_inputs = (0..inputs.len()).filter(|&input| previous_step.get(input) != Some(&step[input]));
            let format_input = |index: usize| {
                format!(
                    "{} = {}",
                    inputs[index].name,
                    spec.format_expression(&Expression::from_literal(step[index].clone()))
                )
            };
            let step_label = if first_number == last_number {
                format!("step {first_number}")
            } else {
                format!("steps {first_number} to {last_number}")
            };
            let prefix = if first_number == 1 { "" } else { "as before, but " };
            lines.push(format!(
                "{step_label}: {prefix}{}",
                changed_inputs.map(format_input).collect::<Vec<_>>().join(", ")
            ));
            (first_number, previous_step) = (last_number + 1, step);
        }
        if lines.len() > MAX_SEQUENCE_LINES {
            lines.truncate(MAX_SEQUENCE_LINES);
            lines.push("further steps omitted; `--format json` has every step".to_owned());
        }
        lines
    }

    pub fn to_json(&self, spec: &Spec) -> Json {
        let to_entry = |step: &[Value], variable: usize| {
            (spec.variables[variable].name.clone(), value_to_json(spec, &step[variable]))
        };
        let steps = self
            .steps
            .iter()
            .map(|step| (0..spec.get_inputs().len()).map(|input| to_entry(step, input)).collect::<Json>());
        json!({
            "values": self.relevant_variables.iter().map(|variable| to_entry(self.get_last_step(), variable.index())).collect::<Json>(),
            "region": self.region.as_ref().map(|region| &region.text),
            "steps": self.is_sequence(spec).then(|| steps.collect::<Json>()),
        })
    }
}

/// Converts `value` to JSON. A number becomes a string, since most JSON parsers round to `f64`.
pub(super) fn value_to_json(spec: &Spec, value: &Value) -> Json {
    match value {
        Value::Bool(truth) => Json::Bool(*truth),
        Value::Undefined => Json::Null,
        _ => spec.show(value).into(),
    }
}

/// Returns variables whose values in `model` determine `lit`, whatever the others are (justification in ATPG).
pub(super) fn find_justifying_variables(terms: &TermStore, model: &mut Model, lit: Lit) -> Vec<VariableId> {
    let (mut variables, mut visited, mut pending) = (Vec::new(), FxHashSet::default(), vec![lit.get_term()]);
    while let Some(id) = pending.pop() {
        match terms[id] {
            _ if !visited.insert(id) => {}
            Term::BoolVar(var) | Term::ArithVar(var) => variables.push(VariableId::new(var.index())),
            Term::And(left, right) if !model.evaluate_lit(terms, Lit::from_term(id)) => {
                let false_operands = [left, right].into_iter().filter(|&operand| !model.evaluate_lit(terms, operand));
                pending.extend(false_operands.map(Lit::get_term).min_by_key(|operand| !visited.contains(operand)));
            }
            Term::Ite(condition, left, right) => {
                pending.extend([condition.get_term(), if model.evaluate_lit(terms, condition) { left } else { right }]);
            }
            ref term => term.for_each_operand(|operand| pending.push(operand)),
        }
    }
    variables.sort_unstable();
    variables
}
