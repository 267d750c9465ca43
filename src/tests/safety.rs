//! The `safety` violations that `check` finds, against the monitor's verdicts on runs of the spec.

use borgen::{CheckOptions, FindingKind, Level, check};
use fastrand::Rng;

use crate::lang::spec::{Spec, Value};
use crate::runtime::monitor::{CheckMode, RunChecker, Verdict};
use crate::test_support::random_spec::enumerate_inputs;
use crate::test_support::seeds::get_seeds;

fn make_random_spec(random: &mut Rng, has_state: bool) -> String {
    let mut text = "input x: int in [0..2] input mode: {slow, fast} action hot, cold, on, off\n".to_owned();
    text += match has_state {
        true => "state n: int in [0..2] = 0 next n = if x == 2 then min(n + 1, 2) else 0\n",
        false => "let n = 2 - x\n",
    };
    let effect = random.choice(["x < 2", "n < 2 and mode == fast", "n == 0 and x < 1", "x > n", "x < 1"]).unwrap();
    let hot = random.choice(["x >= 1", "x == 2", "n == 2", "x > 0 and mode in {slow}"]).unwrap();
    let formula = random.choice([
        "AG [hot] <off> true",
        "AG [hot] [on] false",
        "AG [hot] [off] [hot] [on] false",
        "AG [on] [cold] [off] [hot] [on] false",
        "not E[true {not hot} U {off} true]",
    ]);
    text + &format!(
        "effect e = {effect} map {hot} to hot else cold map e to on else off safety s = {}",
        formula.unwrap()
    )
}

/// Returns whether the monitor rejects the log of a program that follows `spec` on `inputs`, as a prefix of a longer
/// run.
fn is_rejected(spec: &Spec, monitor: &mut RunChecker<'_>, inputs: &[Vec<Value>]) -> bool {
    let mut run = monitor.start_run(None, 1);
    for step in spec.run(inputs.iter().cloned()) {
        let values =
            step.variables[..spec.get_inputs().len()].iter().chain(step.results()).map(|value| spec.show(value));
        let fields: Vec<(&str, String)> = spec.input_names().chain(spec.result_names()).zip(values).collect();
        monitor.push_record(&mut run, &&fields[..], "log", 1).unwrap();
    }
    monitor.finish_run(&mut run).unwrap() == Verdict::Rejected
}

#[test]
fn a_violation_is_reported_exactly_where_the_oracle_rejects_some_run_of_the_spec() {
    let mut outcomes = std::collections::HashSet::new();
    for seed in get_seeds(30) {
        let text = make_random_spec(&mut Rng::with_seed(seed), seed % 2 == 0);
        let spec = Spec::parse("random", &text).unwrap();
        let mut monitor = RunChecker::new(&spec, CheckMode::Formulae, true).unwrap();
        let sequences = (0..4).fold(vec![Vec::new()], |prefixes: Vec<Vec<Vec<Value>>>, _| {
            let extend = |inputs: Vec<Value>| {
                prefixes.iter().map(move |prefix| [&prefix[..], std::slice::from_ref(&inputs)].concat())
            };
            enumerate_inputs(&spec).into_iter().flat_map(extend).collect()
        });
        let is_violated_early = sequences.iter().any(|inputs| is_rejected(&spec, &mut monitor, inputs));
        let findings = check(&spec, &CheckOptions::default()).findings;
        match findings.iter().find(|finding| finding.kind == FindingKind::ViolatedSafety) {
            None => assert!(!is_violated_early, "{text}"),
            Some(finding) => {
                assert_eq!(finding.level(), Level::Defect, "{text}");
                let inputs = finding.witnesses[0].steps.iter().map(|step| step[..spec.get_inputs().len()].to_vec());
                assert!(is_rejected(&spec, &mut monitor, &Vec::from_iter(inputs)), "{text}");
            }
        }
        outcomes.insert((spec.has_state(), is_violated_early));
    }
    assert_eq!(outcomes.len(), 4);
}
