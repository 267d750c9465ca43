//! The strategies and their coverage criteria, against published results and brute force.

mod asserted_results;
mod bor_cov;
mod coupled;
mod evaluated_decisions;
#[path = "../../../../examples/experiments/family.rs"]
mod family;
mod faults;
mod growth;
mod guarantees;
mod published;

use fastrand::Rng;

use crate::engine::strategy::Strategy;
use crate::lang::fault::FaultClasses;
use crate::lang::spec::{Spec, Value};
use crate::suite::file::{Cell, Step, Suite, Test};
use crate::testgen::coverage::{Coverage, Criterion, Tests, measure_coverage};
use crate::testgen::generation::{Generation, Options, generate};

fn parse(text: &str) -> Spec {
    Spec::parse("test", text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn build_strategy_options(strategy: Strategy) -> Options {
    Options { strategy, faults: FaultClasses::NONE, ..Options::default() }
}

/// Generates the tests of `strategy` build_strategy_options, with no fault classes.
fn generate_by_strategy(spec: &Spec, strategy: Strategy) -> Generation<'_> {
    generate(spec, &build_strategy_options(strategy)).unwrap()
}

fn inputs_of(generation: &Generation<'_>) -> Vec<Vec<Value>> {
    generation.tests.iter().map(|test| test.steps[0].clone()).collect()
}

fn cover<'s>(spec: &'s Spec, tests: &[Vec<Value>], criterion: Criterion) -> Coverage<'s> {
    cover_classes(spec, tests, criterion, FaultClasses::DEFAULT)
}

fn cover_classes<'s>(spec: &'s Spec, tests: &[Vec<Value>], criterion: Criterion, faults: FaultClasses) -> Coverage<'s> {
    let build_test = |inputs: &Vec<Value>| Test {
        steps: vec![Step::from_evaluation(&spec.evaluate(inputs.clone()))],
        ..Test::default()
    };
    let mut suite = Suite { tests: tests.iter().map(build_test).collect(), ..Suite::for_spec(spec) };
    suite.assign_ids();
    measure_coverage(spec, Tests::Suite(&suite), criterion, &Options { faults, ..Options::default() }).unwrap()
}

/// A step's inputs, and for each result whether it has an expected value.
type PartialStep = (Vec<Value>, Vec<bool>);

fn make_partial_suite(spec: &Spec, tests: &[Vec<PartialStep>]) -> Suite {
    let make_test = |test: &Vec<PartialStep>| {
        let steps = spec.run(test.iter().map(|(inputs, _)| inputs.clone())).zip(test).map(|(evaluation, (_, mask))| {
            let mut step = Step::from_evaluation(&evaluation);
            step.expect
                .iter_mut()
                .zip(mask)
                .filter(|(_, is_asserted)| !**is_asserted)
                .for_each(|(cell, _)| *cell = Cell::Missing);
            step
        });
        Test { steps: steps.collect(), ..Test::default() }
    };
    let mut suite = Suite { tests: tests.iter().map(make_test).collect(), ..Suite::for_spec(spec) };
    suite.assign_ids();
    suite
}

/// Returns tests of random inputs from `valid_inputs`, with random results unasserted. The first result of the first
/// step is always asserted.
fn choose_partial_tests(
    random: &mut Rng,
    spec: &Spec,
    valid_inputs: &[Vec<Value>],
    [test_count, step_count]: [usize; 2],
) -> Vec<Vec<PartialStep>> {
    let mut choose_step =
        || (random.choice(valid_inputs).unwrap().clone(), spec.results.iter().map(|_| random.bool()).collect());
    let mut tests: Vec<Vec<PartialStep>> =
        (0..test_count).map(|_| (0..step_count).map(|_| choose_step()).collect()).collect();
    tests[0][0].1[0] = true;
    tests
}

fn measure_suite<'s>(spec: &'s Spec, suite: &Suite, criterion: Criterion) -> Coverage<'s> {
    measure_coverage(spec, Tests::Suite(suite), criterion, &Options::default()).unwrap()
}

fn supplied(coverage: &Coverage<'_>) -> Vec<Vec<Value>> {
    let binding = crate::suite::file::Binding::new(coverage.spec, &coverage.supplied);
    coverage.supplied.tests.iter().map(|test| binding.convert_inputs(test).unwrap().remove(0)).collect()
}

/// Returns the inputs of each point in the bit mask `points`.
fn at_points(points: u32, variable_count: usize) -> Vec<Vec<Value>> {
    let decode_point =
        |point: u32| (0..variable_count).map(|variable| Value::Bool(point >> variable & 1 == 1)).collect();
    (0..32).filter(|point| points >> point & 1 == 1).map(decode_point).collect()
}

/// Returns whether `points` distinguishes `formula` from each of `others` that is not equivalent to it.
fn tells_apart(points: u32, formula: &family::Formula, others: &[family::Formula]) -> bool {
    others.iter().all(|other| other.table == formula.table || (other.table ^ formula.table) & points != 0)
}
