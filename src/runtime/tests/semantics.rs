//! Compares the automaton, the monitors and the model checker with the reference semantics.

use fastrand::Rng;

use super::reference::{ACTIONS, Formula, Step, build_linear_system};
use crate::base::source::Source;
use crate::lang::spec::safety::ActionId;
use crate::lang::spec::{Spec, Value};
use crate::runtime::monitor::{
    CheckMode, IntegrityViolation, MAX_STATES, PlausibilityChecker, Run, RunChecker, Transition, TransitionSystem,
    Verdict, ViolationCause, check_system, synthesize_system,
};
use crate::test_support::seeds::get_seeds;

fn parse_requirements(formulae: impl IntoIterator<Item = impl std::fmt::Display>) -> Spec {
    let lines = formulae.into_iter().enumerate().map(|(index, formula)| format!("safety s{index} = {formula}\n"));
    Spec::parse("test.ceg", &format!("action a, b, c\n{}", lines.collect::<String>()))
        .unwrap_or_else(|errors| panic!("{errors}"))
}

fn generate_case(seed: u64) -> (Rng, Vec<Formula>, Spec) {
    let mut random = Rng::with_seed(seed);
    let depth = random.u32(1..=3);
    let formulae: Vec<Formula> =
        (0..random.usize(1..=2)).map(|_| Formula::generate_random(&mut random, depth)).collect();
    let spec = parse_requirements(formulae.iter().map(Formula::to_text));
    (random, formulae, spec)
}

fn generate_run(random: &mut Rng, max_length: usize) -> Vec<usize> {
    (0..random.usize(..=max_length)).map(|_| random.usize(..ACTIONS.len())).collect()
}

fn check_run(checker: &mut RunChecker<'_>, actions: &[usize]) -> Run {
    let mut run = checker.start_run(None, 1);
    actions.iter().for_each(|&action| checker.push_action(&mut run, ActionId::new(action), 1).unwrap());
    checker.finish_run(&mut run).unwrap();
    run
}

fn parse_actions(run: &str) -> Vec<usize> {
    run.split_whitespace().map(|name| ACTIONS.iter().position(|action| *action == name).unwrap()).collect()
}

fn get_next_state(system: &TransitionSystem, state: Option<usize>, action: usize) -> Option<usize> {
    let transition =
        system.get_outgoing_transitions(state?).iter().find(|transition| transition.action.index() == action);
    transition.map(|transition| transition.to).or(state.filter(|_| action == 0 && !system.observes_silent_steps))
}

fn is_accepted(system: &TransitionSystem, run: &[usize]) -> bool {
    let end = run.iter().try_fold(system.initial, |state, &action| get_next_state(system, Some(state), action));
    end.is_some_and(|state| system.is_final[state])
}

/// Yields every run of at most `max_length` steps, in order of length.
fn enumerate_runs(max_length: u32) -> impl Iterator<Item = Vec<usize>> {
    (0..=max_length).flat_map(|length| {
        (0..1 << (2 * length)).map(move |code| (0..length).map(|index| code >> (2 * index) & 3).collect())
    })
}

#[test]
fn minimal_system_and_monitors_agree_with_the_reference_semantics() {
    let mut verdict_counts = [0; 3];
    for seed in get_seeds(400) {
        let (mut random, formulae, spec) = generate_case(seed);
        let system = synthesize_system(&spec.safety, MAX_STATES).unwrap().system;
        let mut checkers = [CheckMode::MinimalAutomaton(&system), CheckMode::Formulae]
            .map(|mode| RunChecker::new(&spec, mode, false).unwrap());
        let mut path_checker = RunChecker::new(&spec, CheckMode::Paths(&system), false).unwrap();
        let mut partial_checker = RunChecker::new(&spec, CheckMode::MinimalAutomaton(&system), true).unwrap();
        for _ in 0..25 {
            let run = generate_run(&mut random, 6);
            let context = format!("seed {seed}, {run:?}:\n{}", spec.sources.get_main_file().text());
            let violated: Vec<usize> = (0..formulae.len())
                .filter(|&index| !formulae[index].is_true_in(&build_linear_system(&run), 0))
                .collect();
            assert_eq!(is_accepted(&system, &run), violated.is_empty(), "{context}");
            assert_eq!(
                check_run(&mut path_checker, &run).verdict == Verdict::Accepted,
                violated.is_empty(),
                "{context}"
            );
            for checker in &mut checkers {
                let mut reported: Vec<usize> =
                    check_run(checker, &run).violations.iter().flat_map(|violation| violation.requirement).collect();
                reported.sort_unstable();
                assert_eq!(reported, violated, "{context}");
            }
            // A truncated run is rejected only if no extension of it is accepted.
            let verdict = check_run(&mut partial_checker, &run).verdict;
            assert_eq!(verdict == Verdict::Accepted, violated.is_empty(), "{context}");
            let has_accepted_extension =
                || enumerate_runs(2).any(|suffix| is_accepted(&system, &[&run[..], &suffix].concat()));
            assert!(verdict != Verdict::Rejected || !has_accepted_extension(), "{context}");
            verdict_counts[verdict as usize] += 1;
        }
    }
    assert!(verdict_counts.iter().all(|&count| count > 500), "{verdict_counts:?}");
}

#[test]
fn minimal_system_has_no_equivalent_or_dead_states() {
    for seed in get_seeds(400) {
        let system = synthesize_system(&generate_case(seed).2.safety, MAX_STATES).unwrap().system;
        if !system.is_final.contains(&true) {
            assert_eq!((system.count_states(), system.transitions.len()), (1, 0));
            continue;
        }
        assert_eq!(system.check_integrity(true), []);
        // Two states are distinguishable if some run leads to a final state from only one of them. `None` is the dead
        // state.
        let are_distinguishable = |pair: [Option<usize>; 2]| {
            let (mut pending, mut visited) = (vec![pair], std::collections::HashSet::new());
            while let Some(pair) = pending.pop() {
                let [left, right] = pair.map(|state| state.is_some_and(|state| system.is_final[state]));
                if left != right {
                    return true;
                }
                let next = (0..ACTIONS.len()).map(|action| pair.map(|state| get_next_state(&system, state, action)));
                pending.extend(next.filter(|pair| visited.insert(*pair)));
            }
            false
        };
        for state in 0..system.count_states() {
            assert!(
                (0..state).map(Some).chain([None]).all(|other_state| are_distinguishable([Some(state), other_state])),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn contradiction_is_a_shortest_non_violating_run_without_an_accepted_extension() {
    let mut contradiction_count = 0;
    for seed in get_seeds(400) {
        let (_, formulae, spec) = generate_case(seed);
        let synthesis = synthesize_system(&spec.safety, MAX_STATES).unwrap();
        let mut checker = RunChecker::new(&spec, CheckMode::Formulae, true).unwrap();
        let has_path = |run: &[usize]| {
            let end = run.iter().try_fold(0, |state, &action| get_next_state(&synthesis.system, Some(state), action));
            end.is_some() && synthesis.system.is_final.contains(&true)
        };
        let length = synthesis.contradiction.as_ref().map_or(3, |contradiction| contradiction.run.len().min(3));
        for run in enumerate_runs(2).filter(|run| run.len() < length && !has_path(run)) {
            assert_ne!(check_run(&mut checker, &run).verdict, Verdict::Accepted, "seed {seed}");
            let is_violated = |formula: &Formula| {
                !enumerate_runs(2)
                    .any(|suffix| formula.is_true_in(&build_linear_system(&[&run[..], &suffix].concat()), 0))
            };
            assert!(formulae.iter().any(is_violated), "seed {seed}: {run:?} is a shorter contradiction");
        }
        let Some(contradiction) = synthesis.contradiction else { continue };
        let run: Vec<usize> = contradiction.run.iter().map(|action| action.index()).collect();
        for suffix in enumerate_runs(2) {
            let path = build_linear_system(&[&run[..], &suffix].concat());
            assert!(
                contradiction.requirements.iter().any(|&index| !formulae[index].is_true_in(&path, 0)),
                "seed {seed}"
            );
        }
        contradiction_count += 1;
    }
    assert!(contradiction_count > 20, "{contradiction_count}");
}

#[test]
fn contradiction_lists_only_the_conflicting_requirements() {
    let spec = parse_requirements(["AG [a] [a] <b> true", "AG [c] <b> true", "AG [a] [a] <c> true"]);
    let contradiction = synthesize_system(&spec.safety, MAX_STATES).unwrap().contradiction.unwrap();
    assert_eq!(
        contradiction.format_message(&spec),
        "a run that starts `a a` cannot be completed so as to meet both s0 and s2"
    );
}

#[test]
fn model_checker_agrees_with_the_reference_semantics_and_counterexamples_are_paths() {
    for seed in get_seeds(1500) {
        let (mut random, formulae, spec) = generate_case(seed);
        let state_count = random.usize(1..=4);
        let mut step = || (random.usize(..state_count), random.usize(..ACTIONS.len()), random.usize(..state_count));
        let steps: Vec<Step> = (0..state_count + 2).map(|_| step()).collect();
        let transitions =
            steps.iter().map(|&(from, action, to)| Transition { from, action: ActionId::new(action), to });
        let system = TransitionSystem::new(&spec.safety, 0, vec![true; state_count], transitions.collect());
        for (formula, check) in formulae.iter().zip(check_system(&spec.safety, &system)) {
            assert_eq!(
                check.counterexample.is_none(),
                formula.is_true_in(&steps, 0),
                "seed {seed}: {}",
                formula.to_text()
            );
            let Some(counterexample) = check.counterexample else { continue };
            let end = counterexample.path.iter().fold(0, |state, step| {
                assert!(step.from == state && system.transitions.contains(step), "seed {seed}");
                step.to
            });
            assert!(
                counterexample.loop_start.is_none_or(|start| counterexample.path[start].from == end),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_counterexample_shows_the_branch_or_the_loop_that_fails() {
    let spec = parse_requirements(["AG [a] <b> true", "AF <c> true", "AG [c] [c] <a> true", "EF <c> true"]);
    let text = "des (0, 5, 4)\n(0, a, 1)\n(0, \"a\", 2)\n(1, b, 0)\n(2, i, 3)\n(3, c, 2)";
    let system = TransitionSystem::read_aut(&Source::new("drawn.aut", text), &spec.safety).unwrap();
    let checks = check_system(&spec.safety, &system);
    let descriptions: Vec<_> = checks
        .iter()
        .map(|check| check.counterexample.as_ref().map(|counterexample| counterexample.describe_path(&spec, &system)))
        .collect();
    let expected = [
        Some("0 -a-> 2; in state 2, `<b> true` is false"),
        Some("0 -a-> 1 -b-> 0, and so round from state 0 for ever; in state 0, `AF <c> true` is false"),
        Some("0 -a-> 2 -tau-> 3 -c-> 2 -tau-> 3 -c-> 2; in state 2, `<a> true` is false"),
        None,
    ];
    assert_eq!(descriptions.iter().map(Option::as_deref).collect::<Vec<_>>(), expected);
    assert_eq!(
        system.check_integrity(false),
        [IntegrityViolation::EntersInitial(Transition { from: 1, action: ActionId::new(2), to: 0 })]
    );
}

#[test]
fn aut_format_round_trips() {
    for seed in get_seeds(200) {
        let spec = generate_case(seed).2;
        let (system, mut bytes) = (synthesize_system(&spec.safety, MAX_STATES).unwrap().system, Vec::new());
        system.write_aut(&mut bytes).unwrap();
        let parsed = TransitionSystem::read_aut(&Source::new("out.aut", str::from_utf8(&bytes).unwrap()), &spec.safety);
        assert_eq!(parsed.unwrap(), TransitionSystem { observes_silent_steps: false, ..system }, "seed {seed}");
    }
}

#[test]
fn violation_reports_the_triggering_step_and_the_violating_step() {
    for (formula, run, trigger, violating_step) in [
        ("AG [a] <b> true", "a b a tau c", Some(3), Some(5)),
        ("AG [a] [b] <c> true", "a b c a b", Some(5), None),
        ("AG [a] A[true {not c} U {b} true]", "a b a a c", Some(3), Some(5)),
        ("AG [a] AG [b] false", "b a a b", Some(2), Some(4)),
        ("not EF <a> <a> true", "a b a a", Some(3), Some(4)),
        ("AG (<a> true implies <a> <b> true)", "c a b a c", Some(4), Some(5)),
        ("AG [c] false", "a c", None, Some(2)),
    ] {
        let spec = parse_requirements([formula]);
        let run = check_run(&mut RunChecker::new(&spec, CheckMode::Formulae, false).unwrap(), &parse_actions(run));
        let steps = match run.violations[0].cause {
            ViolationCause::Violated { trigger, event: index } => [trigger, index],
            ViolationCause::Unfulfilled { trigger } => [trigger, None],
            _ => panic!("{formula}"),
        };
        assert_eq!(steps.map(|event| event.map(|event| event.step)), [trigger, violating_step], "{formula}");
    }
}

#[test]
fn requirement_statistics_count_the_triggering_runs() {
    let formulae = ["AG [a] [b] <c> true", "AG [b] [b] false", "[c] <a> true", "AG (<c> true implies EF <c> true)"];
    let spec = parse_requirements(formulae);
    let mut checker = RunChecker::new(&spec, CheckMode::Formulae, false).unwrap();
    for run in ["a b c a b c", "a a", "b", "a c"] {
        assert_eq!(check_run(&mut checker, &parse_actions(run)).verdict, Verdict::Accepted);
    }
    assert_eq!(checker.statistics.requirements.iter().map(|counts| counts.triggered).collect::<Vec<_>>(), [1, 2, 0, 2]);
}

#[test]
fn violation_is_located_in_a_run_longer_than_the_buffer() {
    let spec = parse_requirements(["AG [a] AG [c] false"]);
    let system = synthesize_system(&spec.safety, MAX_STATES).unwrap().system;
    let mut checker = RunChecker::new(&spec, CheckMode::MinimalAutomaton(&system), false).unwrap();
    let mut actions = [vec![3, 1], vec![2; 140_000]].concat();
    assert_eq!(check_run(&mut checker, &actions).verdict, Verdict::Accepted);
    actions.push(3);
    let run = check_run(&mut checker, &actions);
    let ViolationCause::Violated { trigger: Some(trigger), event: Some(event) } = run.violations[0].cause else {
        panic!("no event")
    };
    assert_eq!((trigger.step, event.step), (2, 140_003));
}

#[test]
fn violation_is_independent_of_chunk_boundaries() {
    let spec = parse_requirements(["AG [a] [b] <c> true", "AF <c> true"]);
    let mut checker = RunChecker::new(&spec, CheckMode::Formulae, false).unwrap();
    for prefix_length in 65_531..65_537 {
        let run = check_run(&mut checker, &[vec![2; prefix_length], parse_actions("a b c a b a")].concat());
        let [violation] = &run.violations[..] else { panic!("{:?}", run.violations) };
        let ViolationCause::Violated { trigger: Some(trigger), event: Some(index) } = violation.cause else {
            panic!("{violation:?}")
        };
        assert_eq!([trigger.step, index.step], [prefix_length as u64 + 5, prefix_length as u64 + 6]);
    }
}

#[test]
fn a_formula_whose_automaton_is_too_large_is_still_checked() {
    let spec = parse_requirements([format!("AG [a] {}<b> true", "[true] ".repeat(30))]);
    assert!(synthesize_system(&spec.safety, 500).is_none());
    let mut checker = RunChecker::new(&spec, CheckMode::Formulae, false).unwrap();
    let verdicts = [2, 3].map(|last| check_run(&mut checker, &[vec![1], vec![3; 30], vec![last]].concat()).verdict);
    assert_eq!(verdicts, [Verdict::Accepted, Verdict::Rejected]);
}

#[test]
fn plausible_conditions_are_checked_on_given_values() {
    let text =
        "input a, b: int observed product: int in [-99..99] plausible sign = a > 0 and b > 0 implies product > 0";
    let spec = Spec::parse("test.ceg", text).unwrap();
    let list_violations = |values: &[i64]| {
        let variables = values.iter().map(|&value| Value::Number(value.into())).collect();
        let outcomes = PlausibilityChecker::new(&spec).check_step(variables, &[]).outcomes;
        outcomes
            .into_iter()
            .filter_map(Result::err)
            .map(|violation| (violation.is_certain, violation.reason))
            .collect::<Vec<_>>()
    };
    assert_eq!(list_violations(&[2, 3, 7]), []);
    assert_eq!(list_violations(&[2, 3, -6]), [(true, "false for a = 2, b = 3, product = -6".to_owned())]);
    assert_eq!(list_violations(&[-2, 3, 100]), [(true, "product = 100 is outside `int in [-99..99]`".to_owned())]);
    assert_eq!(list_violations(&[2, 3]), [(false, "there is no value for product".to_owned())]);
}
