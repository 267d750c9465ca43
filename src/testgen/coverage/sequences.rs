//! Fault simulation of sequences that leave results unasserted.

use rayon::prelude::*;

use crate::engine::strategy::TestSteps;
use crate::lang::fault::{Fault, FaultSimulator, Mutant};
use crate::lang::spec::Spec;

/// Returns, for each fault, the index of the first test in which an asserted result differs. `faults` pairs each
/// fault with the index of the first test that can.
pub(super) fn find_first_detections(
    spec: &Spec,
    tests: &[TestSteps<'_>],
    faults: &[(&Fault, usize)],
) -> Vec<Option<usize>> {
    let (simulator, mut first_tests) = (FaultSimulator::new(spec), vec![None; faults.len()]);
    for (test_index, test) in tests.iter().enumerate() {
        let open = (0..faults.len()).filter(|&index| first_tests[index].is_none() && faults[index].1 <= test_index);
        let mut mutants: Vec<(usize, Mutant)> =
            open.map(|index| (index, simulator.create_mutant(faults[index].0))).collect();
        for (step_index, mut step) in simulator.simulate_test(test.inputs).enumerate() {
            if mutants.is_empty() || !step.is_defined {
                break;
            }
            step.omit_results(test.omissions.list_omitted(step_index));
            mutants.par_iter_mut().for_each(|(_, mutant)| simulator.advance_mutant(mutant, &step, true));
            let detected = mutants.iter().filter(|(_, mutant)| mutant.is_detected());
            detected.for_each(|(index, _)| first_tests[*index] = Some(test_index));
            mutants.retain(|(_, mutant)| !mutant.is_detected() && !mutant.exceeds_bit_limit());
        }
    }
    first_tests
}
