//! On random specs, the runner fails each detected mutant, and passes a literal translation of the original.

use borgen::{Arithmetic, Cell, Generation, Options, Spec, Value, generate};
use fastrand::Rng;
use serde_json::{Map, json};

use super::float_program::FloatProgram;
use crate::lang::fault::{Fault, FaultSimulator};
use crate::runtime::runner::{Plan, Selection, Verdict};
use crate::test_support::command::TestDirectory;
use crate::test_support::random_spec::enumerate_inputs;
use crate::test_support::samples::parse_suite;
use crate::test_support::seeds::get_seeds;
use crate::testgen::generation::GoalStatus;

const SMALL_TYPES: [&str; 3] =
    ["real in [0..1] step 0.1", "real in [-0.6..0.9] step 0.3", "real in [2..2.1] step 0.01"];
const LARGE_TYPES: [&str; 4] = [
    "real in [0..100_000_000] step 0.01",
    "real in [20_000_000_000..90_000_000_000] step 0.01",
    "real in [-5000..5000] step 0.001",
    "real in [0..60000]",
];

fn generate_number(random: &mut Rng, names: &[&str], depth: u32) -> String {
    if depth == 0 {
        return random.choice(names).unwrap().to_string();
    }
    let (left, right) = (generate_number(random, names, depth - 1), generate_number(random, names, 0));
    let constant = random.choice(["0.1", "0.25", "0.3", "1.1", "3", "0.07"]).unwrap();
    match random.u8(..9) {
        0 | 1 => format!("({left} - {right})"),
        2 => format!("({left} + {right})"),
        3 => format!("({left} + {constant})"),
        4 => format!("({left} * {constant})"),
        5 => format!("({left} / 3)"),
        6 => format!("{}({left}, {constant})", random.choice(["min", "max"]).unwrap()),
        7 => format!("round({left} * {constant}, 1)"),
        _ => format!("floor({left} * 10)"),
    }
}

fn generate_spec(seed: u64, types: &[&str], has_state: bool) -> String {
    let mut random = Rng::with_seed(seed);
    let arithmetic = ["float64", "float32", "float64", "exact"][random.usize(..4)];
    let [x_type, y_type] = std::array::from_fn(|_| *random.choice(types).unwrap());
    let (mut text, mut names) =
        (format!("arithmetic {arithmetic}\ninput x: {x_type}\ninput y: {y_type}\n"), vec!["x", "y"]);
    if has_state {
        let increment = random.choice(["0.1", "0.3", "0.07"]).unwrap();
        text += &format!("state total: real = 0\nnext total = if x > y then min(total + {increment}, 0.9) else 0\n");
        names = vec!["total", "total", "x"];
    }
    let [sum, mut subject] = [2, 1].map(|depth| generate_number(&mut random, &names, depth));
    if random.bool() {
        // With a step of 0.1, these expressions equal the thresholds only up to a rounding error.
        subject = format!("{} {}", names[0], random.choice(["* 3", "+ 0.2", "+ 0.4", "- 0.1"]).unwrap());
    }
    let (relation, threshold) =
        (random.choice(["<", "<=", ">", ">="]).unwrap(), random.choice(["0.3", "0.6", "5"]).unwrap());
    let within = random.choice(["", "", "", " within 0", " within 0.05"]).unwrap();
    format!("{text}output amount = {sum}{within}\neffect alarm = {subject} {relation} {threshold}\n")
}

/// One program's printed results on one test.
struct ProgramRun {
    test_index: usize,
    printed: Vec<Vec<String>>,
    should_pass: bool,
    description: String,
}

fn list_program_runs<'a>(spec: &Spec, generation: &'a Generation<'_>) -> Vec<ProgramRun> {
    let originals = (0..generation.tests.len()).map(|test_index| (None, test_index));
    let mutants = generation.faults.iter().zip(&generation.fault_statuses).filter_map(|(fault, status)| match status {
        GoalStatus::Met { test, .. } => Some((Some(fault), *test)),
        _ => None,
    });
    let list_runs = |(fault, test_index): (Option<&'a Fault>, usize)| {
        let steps = &generation.tests[test_index].steps;
        let evaluations: Vec<_> = match fault {
            Some(fault) => fault.run(spec, steps.clone()).collect(),
            None => spec.run(steps.clone()).collect(),
        };
        let exact = evaluations.iter().map(|step| step.results().map(|value| spec.show(value)).collect()).collect();
        let float = (spec.arithmetic != Arithmetic::Exact).then(|| ("float", FloatProgram { spec, fault }.run(steps)));
        let program = fault.map_or("the original".to_owned(), |fault| fault.describe(spec));
        [("exact", exact)].into_iter().chain(float).map(move |(kind, printed)| ProgramRun {
            test_index,
            printed,
            should_pass: fault.is_none(),
            description: format!("{kind}, T{}: {program}", test_index + 1),
        })
    };
    originals.chain(mutants).flat_map(list_runs).collect()
}

/// Checks all `runs` in one call of the runner. Each is a copy of its test, with one row of results per step.
fn assert_verdicts(text: &str, generation: &Generation<'_>, runs: &[ProgramRun]) {
    let (suite, directory) = (generation.suite(), TestDirectory::new());
    let to_object = |names: &[String], cells: &[Cell]| -> Map<_, _> {
        let stated = names.iter().zip(cells).filter(|(_, cell)| **cell != Cell::Missing);
        stated.map(|(name, cell)| (name.clone(), cell.to_string().into())).collect()
    };
    let (mut tests, mut rows) = (Vec::new(), String::new());
    for (index, run) in runs.iter().enumerate() {
        let steps = suite.tests[run.test_index].steps.iter().map(|step| {
            json!({"inputs": to_object(&suite.inputs, &step.inputs), "expect": to_object(&suite.results, &step.expect)})
        });
        tests.push(json!({"id": format!("R{index}"), "steps": steps.collect::<Vec<_>>()}));
        for printed in &run.printed {
            rows += &format!("{}\n", json!({"id": format!("R{index}"), "amount": printed[0], "alarm": printed[1]}));
        }
    }
    let copies = parse_suite(&json!({"tests": tests}).to_string());
    let plan = Plan::new(copies, Some(generation.spec), &Selection::default()).unwrap();
    let results = plan.check_recorded(&directory.write("results.jsonl", rows)).unwrap().results;
    assert_eq!(results.len(), runs.len());
    for (run, result) in runs.iter().zip(results) {
        let expected: &[Verdict] =
            if run.should_pass { &[Verdict::Passed] } else { &[Verdict::Failed, Verdict::Error] };
        assert!(expected.contains(&result.verdict), "{}\n{result:?}\n{text}", run.description);
    }
}

fn check_random_specs(seed_count: u64, types: &[&str], has_state: bool) {
    let (mut mutant_count, mut untested_count) = (0, 0);
    for seed in get_seeds(seed_count) {
        let text = generate_spec(seed, types, has_state);
        let spec = Spec::parse("spec.ceg", &text).unwrap();
        let generation = generate(&spec, &Options { budget: 0.1, steps: 40, ..Options::default() }).unwrap();
        let runs = list_program_runs(&spec, &generation);
        assert_verdicts(&text, &generation, &runs);
        mutant_count += runs.iter().filter(|run| !run.should_pass).count();
        untested_count += generation.fault_statuses.iter().filter(|status| **status == GoalStatus::NoFloat).count();
    }
    assert!(mutant_count > 10 * untested_count && untested_count > 0, "{mutant_count} {untested_count}");
}

#[test]
fn detected_faults_fail_and_translations_pass_on_stepped_reals() {
    check_random_specs(24, &SMALL_TYPES, false);
}

#[test]
fn detected_faults_fail_and_translations_pass_on_large_reals() {
    check_random_specs(16, &LARGE_TYPES, false);
}

#[test]
fn detected_faults_fail_and_translations_pass_with_state() {
    check_random_specs(6, &SMALL_TYPES, true);
}

#[test]
fn a_fault_with_no_float_test_is_detected_by_no_input() {
    let mut untested_count = 0;
    for seed in get_seeds(24) {
        let text = generate_spec(seed, &SMALL_TYPES, false);
        let spec = Spec::parse("spec.ceg", &text).unwrap();
        let (generation, simulator) = (generate(&spec, &Options::default()).unwrap(), FaultSimulator::new(&spec));
        let simulate = |inputs: Vec<Value>| simulator.simulate_step(&inputs, &simulator.get_initial_states());
        let steps: Vec<_> = enumerate_inputs(&spec).into_iter().map(simulate).collect();
        for (fault, status) in generation.faults.iter().zip(&generation.fault_statuses) {
            assert!(!matches!(status, GoalStatus::Undecided(_)), "{}\n{text}", fault.describe(&spec));
            if *status == GoalStatus::NoFloat {
                assert!(
                    !steps.iter().any(|step| simulator.detects(step, fault, &mut Default::default())),
                    "{}\n{text}",
                    fault.describe(&spec)
                );
                untested_count += 1;
            }
        }
    }
    assert!(untested_count > 0);
}
