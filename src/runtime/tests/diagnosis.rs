//! Compares fault diagnosis with a full evaluation of every fault.

use std::collections::BTreeSet;

use crate::lang::fault::{Fault, FaultClass, FaultClasses, list_faults};
use crate::lang::spec::{Spec, Value};
use crate::runtime::runner::{Plan, Selection};
use crate::suite::file::{Step, Suite, Test};
use crate::test_support::command::TestDirectory;
use crate::test_support::seeds::get_seeds;

const SPEC: &str = "input a, b: int in [0..3]
input flag: bool
let shared = a > b or flag and a == 2
effect first = shared and not (b >= 2 and flag)
effect second = shared xor b < 1
output third = if first then min(a, b) + 1 else abs(a - b)";

const STATEFUL_SPEC: &str = "input a, b: int in [0..3]
input flag: bool
const START = 1
state count: int = START
state latched: bool = false
next count = if a > b then min(count + 1, 3) else if flag then 0 else count
next latched = count >= 2 or latched and not flag
effect first = latched and b != START
effect second = next count == 3";

#[test]
fn candidates_are_exactly_the_faults_that_produce_the_observed_results() {
    get_seeds(1).for_each(|seed| check_against_every_fault(SPEC, 12, 1, seed));
}

#[test]
fn candidates_are_exact_for_sequences() {
    get_seeds(1).for_each(|seed| check_against_every_fault(STATEFUL_SPEC, 3, 8, seed));
}

fn check_against_every_fault(text: &str, test_count: usize, step_count: usize, seed: u64) {
    let spec = Spec::parse("spec", text).unwrap();
    let mut random = fastrand::Rng::with_seed(seed);
    let mut generate_inputs = || {
        let [a, b] = [(); 2].map(|()| Value::Number(random.i64(0..=3).into()));
        vec![a, b, Value::Bool(random.bool())]
    };
    let tests: Vec<Vec<Vec<Value>>> =
        (0..test_count).map(|_| (0..step_count).map(|_| generate_inputs()).collect()).collect();
    let build_test = |inputs: &Vec<Vec<Value>>| Test {
        steps: spec.run(inputs.clone()).map(|evaluation| Step::from_evaluation(&evaluation)).collect(),
        ..Test::default()
    };
    let mut suite = Suite { tests: tests.iter().map(build_test).collect(), ..Suite::for_spec(&spec) };
    suite.assign_ids();
    let plan = Plan::new(suite, Some(&spec), &Selection::default()).unwrap();

    let format_results = |fault: &Fault| {
        let mut table = format!("id,{}\n", plan.suite.results.join(","));
        for (inputs, test) in tests.iter().zip(&plan.suite.tests) {
            for mutant in fault.run(&spec, inputs.clone()) {
                let results: Vec<String> = mutant.results().map(|value| spec.show(value)).collect();
                table += &format!("{},{}\n", test.id, results.join(","));
            }
        }
        table
    };
    let all_faults = list_faults(&spec, FaultClasses::ALL).unwrap();
    let tables: Vec<String> = all_faults.iter().map(format_results).collect();
    let (directory, mut detected_count) = (TestDirectory::new(), 0);
    for observed in BTreeSet::from_iter(&tables) {
        let run = plan.check_recorded(&directory.write("results.csv", observed)).unwrap();
        let candidates = run.diagnose_faults().candidates;
        let mut expected: Vec<&Fault> =
            all_faults.iter().zip(&tables).filter(|(_, table)| *table == observed).map(|(fault, _)| fault).collect();
        // Only the most general group of classes with a consistent fault is reported.
        let get_group = |fault: &Fault| (!FaultClasses::CORE.contains(fault.class), fault.class == FaultClass::Context);
        let first_group = expected.iter().map(|fault| get_group(fault)).min();
        expected.retain(|fault| Some(get_group(fault)) == first_group);
        if run.is_successful() {
            assert!(candidates.is_empty());
        } else {
            detected_count += tables.iter().filter(|table| *table == observed).count();
            assert!(
                candidates.len() == expected.len() && expected.iter().all(|fault| candidates.contains(fault)),
                "{observed}"
            );
        }
    }
    assert!(detected_count > all_faults.len() / 2);
}
