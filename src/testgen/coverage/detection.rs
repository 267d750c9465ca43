//! The fault detection matrix of a spec without state, by parallel-pattern simulation.

use rayon::prelude::*;

use crate::engine::encode::{ObservabilityAnalysis, SymbolicSpec};
use crate::engine::strategy::TestSteps;
use crate::lang::fault::{Fault, FaultSimulator, ObservabilityCache, PrecisionAnalysis, SimulatedStep};
use crate::lang::spec::Spec;
use crate::smt::term::{CoverageMatrix, Lit, Simulator};

pub(super) struct Detector<'s> {
    circuit: SymbolicSpec<'s>,
    faults: Vec<Fault>,
    /// For each fault, its detection condition in exact arithmetic with every result asserted.
    lits: Vec<Lit>,
    simulator: FaultSimulator<'s>,
    precision: PrecisionAnalysis,
    /// For each fault, whether its literal is sufficient on an exact test.
    is_exact_fault: Vec<bool>,
}

/// Tests by faults. A *column* is an index into the simulated faults.
pub(super) struct Detections {
    /// Assumes exact arithmetic, and that every result is asserted.
    matrix: CoverageMatrix,
    /// For each test that violates those assumptions, the sorted columns that simulation confirms.
    confirmed: Vec<Option<Vec<usize>>>,
}

impl Detections {
    fn is_confirmed(&self, test: usize, column: usize) -> bool {
        self.confirmed[test].as_ref().is_none_or(|columns| columns.binary_search(&column).is_ok())
    }

    pub fn is_detected(&self, test: usize, column: usize) -> bool {
        self.matrix.is_covered(test, column) && self.is_confirmed(test, column)
    }

    pub fn find_first_test(&self, column: usize) -> Option<usize> {
        self.matrix.list_covering_tests(column).find(|&test| self.is_confirmed(test, column))
    }
}

impl<'s> Detector<'s> {
    pub fn new(spec: &'s Spec, faults: Vec<Fault>) -> Detector<'s> {
        let mut circuit = SymbolicSpec::new(spec);
        let observer = ObservabilityAnalysis::new(&mut circuit);
        let lits = observer.encode_detections(&mut circuit, &faults);
        let simulator = FaultSimulator::new(spec);
        let precision = PrecisionAnalysis::new(&simulator);
        let is_exact_fault = faults.iter().map(|fault| precision.is_exact_fault(&simulator, fault)).collect();
        Detector { circuit, faults, lits, simulator, precision, is_exact_fault }
    }

    /// Whether the detections of `test` must be confirmed one by one, whatever the faults.
    pub fn needs_simulation(&self, test: &TestSteps<'_>) -> bool {
        !test.omissions.is_empty() || !self.precision.is_exact_test(self.circuit.spec, &test.inputs[0])
    }

    fn simulate_step(&self, test: &TestSteps<'_>) -> SimulatedStep {
        let mut step = self.simulator.simulate_step(&test.inputs[0], &self.simulator.get_initial_states());
        step.omit_results(test.omissions.list_omitted(0));
        step
    }

    pub fn list_fault_indexes(&self) -> Vec<usize> {
        (0..self.faults.len()).collect()
    }

    /// Simulates the valid `tests` against the faults at `fault_indexes`.
    pub fn simulate(&self, tests: &[TestSteps<'_>], fault_indexes: &[usize]) -> Detections {
        let points: Vec<_> = tests.par_iter().map(|test| self.circuit.encode_values(&test.inputs[0])).collect();
        let lits: Vec<Lit> = fault_indexes.iter().map(|&index| self.lits[index]).collect();
        let matrix = Simulator::new(&self.circuit.terms, &lits).simulate_tests(&points);
        let has_inexact_fault = fault_indexes.iter().any(|&index| !self.is_exact_fault[index]);
        let confirm_columns = |(test_index, test): (usize, &TestSteps<'_>)| {
            let needs_simulation = self.needs_simulation(test);
            let (mut step, mut cache) = (None, ObservabilityCache::default());
            let is_detected = |&column: &usize| {
                let index = fault_indexes[column];
                matrix.is_covered(test_index, column)
                    && (!needs_simulation && self.is_exact_fault[index] || {
                        let step = step.get_or_insert_with(|| self.simulate_step(test));
                        self.simulator.detects(step, &self.faults[index], &mut cache)
                    })
            };
            (needs_simulation || has_inexact_fault).then(|| (0..fault_indexes.len()).filter(is_detected).collect())
        };
        Detections { confirmed: tests.par_iter().enumerate().map(confirm_columns).collect(), matrix }
    }

    /// Returns a fault of `credited`, which is indexed by test, that simulation of its test does not detect.
    pub fn find_false_credit<'f>(&self, tests: &[TestSteps<'_>], credited: &[Vec<&'f Fault>]) -> Option<&'f Fault> {
        tests.par_iter().zip(credited).filter(|(_, faults)| !faults.is_empty()).find_map_first(|(test, faults)| {
            let (step, mut cache) = (self.simulate_step(test), ObservabilityCache::default());
            faults.iter().copied().find(|fault| !self.simulator.detects(&step, fault, &mut cache))
        })
    }
}
