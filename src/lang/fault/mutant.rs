//! Reference semantics of a mutant, by full re-evaluation. Tests compare the faster simulators with it.

use super::model::Fault;
use crate::lang::spec::{Evaluation, Spec, Value};

impl Fault {
    /// Evaluates one step of the mutant on the variables of `original`.
    pub fn evaluate<'s>(&self, original: &Evaluation<'s>) -> Evaluation<'s> {
        let mutated = original.evaluate_expression(&self.build_replacement(original.spec));
        original
            .spec
            .evaluate_with_overrides(original.variables.clone(), |node, _| (node == self.node).then(|| mutated.clone()))
    }

    /// Returns the mutant's state before the first step.
    pub fn get_initial_state(&self, spec: &Spec) -> Vec<Value> {
        if !spec.has_state() {
            return Vec::new();
        }
        let constants = self.evaluate(&spec.evaluate(Vec::new()));
        spec.list_state_variables().map(|(_, initial, _)| constants[spec[initial].root].clone()).collect()
    }

    /// Like [`Spec::run`], for the mutant.
    #[cfg(test)]
    pub fn run<'s, I: IntoIterator<Item = Vec<Value>>>(
        &self,
        spec: &'s Spec,
        steps: I,
    ) -> impl Iterator<Item = Evaluation<'s>> {
        let mut state = self.get_initial_state(spec);
        steps.into_iter().map(move |mut variables| {
            variables.append(&mut state);
            let evaluation = self.evaluate(&spec.evaluate(variables));
            state = evaluation.next_state();
            evaluation
        })
    }

    /// Whether some result of some step is undefined, or differs by more than its tolerance.
    #[cfg(test)]
    pub fn is_detected_by(&self, spec: &Spec, steps: &[Vec<Value>]) -> bool {
        let (original, mutated) = (spec.run(steps.iter().cloned()), self.run(spec, steps.iter().cloned()));
        original.zip(mutated).any(|(original, mutated)| original.is_distinguishable_from(&mutated))
    }
}
