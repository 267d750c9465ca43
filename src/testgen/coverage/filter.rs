//! A streaming filter that keeps each test that increases coverage.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::config::PARTIAL_CHUNK_SIZE;
use super::detection::Detector;
use crate::engine::strategy::{Plan, TestSetReducer, TestSteps};
use crate::lang::fault::list_faults;
use crate::lang::spec::Spec;
use crate::testgen::generation::{GenerateError, Options, generate};

pub(super) enum CoverageFilter<'s> {
    /// With the indexes of the faults that no test has detected.
    Faults(Box<Detector<'s>>, Vec<usize>),
    /// With the obligations that some test has met.
    Constraints(Box<Plan>, FxHashSet<usize>),
    Reducer(Box<TestSetReducer>),
    /// Keeps every sequence; generation credits them.
    Sequences,
}

impl<'s> CoverageFilter<'s> {
    pub fn for_faults(spec: &'s Spec, options: &Options) -> Result<CoverageFilter<'s>, GenerateError> {
        if spec.has_state() {
            return Ok(CoverageFilter::Sequences);
        }
        let detector = Detector::new(spec, list_faults(spec, options.faults)?);
        let undetected = detector.list_fault_indexes();
        Ok(CoverageFilter::Faults(Box::new(detector), undetected))
    }

    pub fn for_strategy(spec: &'s Spec, options: &Options) -> Result<CoverageFilter<'s>, GenerateError> {
        Ok(match TestSetReducer::new(spec, options.strategy, &options.parameters)? {
            Some(reducer) => CoverageFilter::Reducer(Box::new(reducer)),
            None => CoverageFilter::Constraints(Box::new(generate(spec, options)?.plan), FxHashSet::default()),
        })
    }

    /// Discards the coverage of the tests so far.
    pub fn reset_goals(&mut self) {
        match self {
            CoverageFilter::Faults(detector, undetected) => *undetected = detector.list_fault_indexes(),
            CoverageFilter::Constraints(_, met) => met.clear(),
            CoverageFilter::Reducer(reducer) => reducer.clear_rows(),
            CoverageFilter::Sequences => {}
        }
    }

    /// Returns, for each of the valid `tests`, whether it increases coverage.
    pub fn filter_tests(&mut self, spec: &Spec, tests: &[TestSteps<'_>]) -> Vec<bool> {
        match self {
            CoverageFilter::Faults(detector, undetected) => {
                let needs_simulation = tests.iter().any(|test| detector.needs_simulation(test));
                let chunk_size = if needs_simulation { PARTIAL_CHUNK_SIZE } else { tests.len().max(1) };
                let mut adds_coverage = vec![false; tests.len()];
                for (tests, adds_coverage) in tests.chunks(chunk_size).zip(adds_coverage.chunks_mut(chunk_size)) {
                    let (detections, mut columns) = (detector.simulate(tests, undetected), 0..);
                    undetected.retain(|_| {
                        let first_test = columns.next().and_then(|column| detections.find_first_test(column));
                        first_test.inspect(|&test| adds_coverage[test] = true).is_none()
                    });
                }
                adds_coverage
            }
            CoverageFilter::Constraints(plan, met) => {
                let obligations_by_test: Vec<Vec<usize>> =
                    tests.par_iter().map(|&test| plan.list_met_obligations(spec, test)).collect();
                let adds_coverage = |constraints: Vec<usize>| {
                    let previous_count = met.len();
                    met.extend(constraints);
                    met.len() > previous_count
                };
                obligations_by_test.into_iter().map(adds_coverage).collect()
            }
            CoverageFilter::Reducer(reducer) => reducer.read_tests(spec, tests),
            CoverageFilter::Sequences => vec![true; tests.len()],
        }
    }
}
