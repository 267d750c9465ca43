//! Concretization (X-fill in ATPG): assigns default or round values to the inputs that a test's goals leave free, and
//! perturbs them to remove floating-point errors. Invariant: every asserted goal still holds.

mod config;
mod fill;
mod float_errors;
mod perturbation;

use config::PERTURBATION_ROUNDS;
pub use fill::FillValues;
use float_errors::FloatErrorLocator;
pub use perturbation::{list_support, perturb_input};

use crate::base::number::Number;
use crate::engine::encode::SymbolicSpec;
use crate::lang::spec::{NodeId, Spec};
use crate::smt::local_search::LocalSearchSolver;

pub struct Concretizer {
    error_locator: Option<FloatErrorLocator>,
}

impl Concretizer {
    pub fn new(spec: &Spec) -> Concretizer {
        Concretizer { error_locator: FloatErrorLocator::new(spec) }
    }

    /// Returns a value for every variable that satisfies the goals asserted in `local_search`. Rounds only the inputs.
    pub fn concretize_inputs(&self, circuit: &SymbolicSpec<'_>, local_search: &mut LocalSearchSolver) -> Vec<Number> {
        self.concretize_unfilled(circuit, local_search, &[])
    }

    /// As [`Concretizer::concretize_inputs`], but does not round the inputs for which `is_filled` is true.
    pub fn concretize_unfilled(
        &self,
        circuit: &SymbolicSpec<'_>,
        local_search: &mut LocalSearchSolver,
        is_filled: &[bool],
    ) -> Vec<Number> {
        for (index, encoding) in circuit.encodings[..circuit.spec.get_inputs().len()].iter().enumerate() {
            if is_filled.get(index) != Some(&true) {
                local_search.round_value(&circuit.terms, encoding.var, &encoding.default_value, &encoding.unit);
            }
        }
        let Some(locator) = &self.error_locator else { return local_search.get_values().to_vec() };
        let locate_errors = |local_search: &LocalSearchSolver| {
            locator.locate_errors(&circuit.spec.evaluate(circuit.decode_values(local_search.get_values())))
        };
        let mut errors = locate_errors(local_search);
        for round in 0..PERTURBATION_ROUNDS {
            if errors.is_empty() {
                break;
            }
            let checkpoint = local_search.get_checkpoint();
            let perturb = |node: &&NodeId| {
                perturb_input(
                    circuit,
                    local_search,
                    &list_support(circuit.spec, [**node]),
                    round << 32 | node.index() as u64,
                )
            };
            if errors.iter().filter(perturb).count() == 0 {
                continue;
            }
            match locate_errors(local_search) {
                remaining if remaining.len() < errors.len() => errors = remaining,
                _ => local_search.backtrack_to(checkpoint),
            }
        }
        local_search.get_values().to_vec()
    }
}
