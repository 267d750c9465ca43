//! Reachability and sequential fault detection, against an explicit-state search.

use std::collections::HashSet;

use fastrand::Rng;

use crate::lang::fault::{Fault, FaultClass};
use crate::lang::spec::{Evaluation, Spec, Value};
use crate::test_support::random_spec::enumerate_inputs;
use crate::test_support::seeds::get_seeds;
use crate::test_support::state_machines::build_delay_spec;
use crate::testgen::generation::{Generation, GoalStatus, Options, generate};

/// The limit of the explicit-state search, because a mutant's counter can be unbounded.
const MOST_STATES: usize = 600;

fn random_machine(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut choose_option = |options: &[&'static str]| options[random.usize(..options.len())];
    let causes =
        ["p", "not p", "x > 0", "x == 2", "on", "not on", "n >= 2", "n < 3", "n == x", "m == a", "m != c", "m == b"];
    let [c0, c1, c2, c3, c4, c5, c6] = std::array::from_fn(|_| match choose_option(&["", "and", "or", "and"]) {
        "" => choose_option(&causes).to_owned(),
        operator => format!("({} {operator} {})", choose_option(&causes), choose_option(&causes)),
    });
    let count =
        choose_option(&["min(n + 1, 3)", "(n + 1) mod 4", "min(n + x, 3)", "max(n - 1, 0)", "min(6 div (n + 2), 3)"]);
    let machine = format!(
        "input p: bool\ninput x: int in [0..2]\nstate on: bool = {}\nstate n: int in [0..3] = {}\nstate m: {{a, b, c}} = a\n\
         next n = if {c0} then {count} else {}\nnext on = if {c1} then true else if {c2} then false else on\n\
         next m = if {c3} then {} else if {c4} then c else {}\neffect e = {c5} {} {}\n{}",
        choose_option(&["false", "true"]),
        choose_option(&["0", "1"]),
        choose_option(&["0", "n", "x"]),
        choose_option(&["a", "b"]),
        choose_option(&["m", "m", "a"]),
        choose_option(&["and", "or"]),
        choose_option(&["next on", "on", "next n == 3", "m == c"]),
        choose_option(&["", "", "assume p or {}", "output o = if {} then n else 0"]).replace("{}", &c6),
    );
    // Optionally adds a component that is independent, or that depends on the others only through a result.
    let latch_condition = choose_option(&["", "e", "x == 1"]);
    let latch = format!(
        "\nstate w: int in [0..2] = 0\nnext w = if {latch_condition} then min(w + 1, 2) else 0\neffect z = w == 2 or e"
    );
    if latch_condition.is_empty() { machine } else { machine + &latch }
}

/// Returns whether a breadth-first search of the product of the original and the mutant reaches a step that satisfies
/// `is_target`; `None` above [`MAX_STATES`] states.
fn search_product_states(
    spec: &Spec,
    fault: Option<&Fault>,
    is_target: impl Fn(&Evaluation<'_>, &Evaluation<'_>) -> bool,
) -> Option<bool> {
    let start = (spec.initial_state(), fault.map_or(spec.initial_state(), |fault| fault.get_initial_state(spec)));
    let (mut visited, mut queue) = (HashSet::from([start.clone()]), std::collections::VecDeque::from([start]));
    while let Some((state, mutant_state)) = queue.pop_front() {
        for inputs in enumerate_inputs(spec) {
            let [original, mutant_input] =
                [&state, &mutant_state].map(|state| spec.evaluate([&inputs[..], state].concat()));
            let mutant = fault.map_or(mutant_input.clone(), |fault| fault.evaluate(&mutant_input));
            let next = (original.next_state(), mutant.next_state());
            match original.illegal() {
                Some(_) => {}
                None if is_target(&original, &mutant) => return Some(true),
                None if visited.len() > MOST_STATES => return None,
                None => queue.extend(visited.insert(next.clone()).then_some(next)),
            }
        }
    }
    Some(false)
}

#[test]
fn reachability_and_detection_agree_with_explicit_search() {
    let (mut detected_count, mut equivalent_count, mut unreachable_count) = (0, 0, 0);
    for seed in get_seeds(8) {
        let text = random_machine(seed);
        let spec = Spec::parse("random", &text).unwrap();
        let generation = generate(&spec, &Options { steps: 30, ..Options::default() }).unwrap();
        for (fault, status) in generation.faults.iter().zip(&generation.fault_statuses) {
            let is_detectable = || {
                search_product_states(&spec, Some(fault), |original, mutant| original.results().ne(mutant.results()))
            };
            let is_correct = match status {
                GoalStatus::Met { test, .. } => fault.is_detected_by(&spec, &generation.tests[*test].steps),
                GoalStatus::Impossible => is_detectable() != Some(true),
                _ => is_detectable().is_none(),
            };
            assert!(is_correct, "{status:?} as if {} in\n{text}", fault.describe(&spec));
            detected_count += usize::from(matches!(status, GoalStatus::Met { .. }));
            equivalent_count += usize::from(*status == GoalStatus::Impossible);
        }
        for (constraint, status) in generation.plan.constraints.iter().zip(&generation.constraint_statuses) {
            let parts = generation.plan.conditions.list_conjuncts(constraint.condition);
            let meets_constraint = |step: &Evaluation<'_>| {
                parts.iter().all(|part| step.evaluate_expression(&part.expression) != Value::Bool(!part.truth))
            };
            let is_correct = match status {
                GoalStatus::Met { test, .. } => {
                    spec.run(generation.tests[*test].steps.clone()).any(|step| meets_constraint(&step))
                }
                _ => {
                    *status == GoalStatus::Impossible
                        && search_product_states(&spec, None, |original, _| meets_constraint(original)) == Some(false)
                }
            };
            assert!(is_correct, "{status:?} for {} in\n{text}", constraint.describe_purpose(&spec));
        }
        unreachable_count += generation.unreachable.len();
    }
    assert!(
        detected_count > 200 && equivalent_count > 50 && unreachable_count > 0,
        "{detected_count} {equivalent_count} {unreachable_count}"
    );
}

fn ends_of<'a>(generation: &'a Generation<'_>, class: FaultClass) -> Vec<&'a GoalStatus> {
    generation
        .faults
        .iter()
        .zip(&generation.fault_statuses)
        .filter(|(fault, _)| fault.class == class)
        .map(|(_, status)| status)
        .collect()
}

#[test]
fn a_delay_of_fifty_cycles_needs_at_most_120_steps() {
    let spec = Spec::parse("delay", &build_delay_spec(50)).unwrap();
    let generation = generate(&spec, &Options::default()).unwrap();
    assert!(generation.suite().undecided.is_empty());
    assert!(ends_of(&generation, FaultClass::Stale).iter().all(|status| matches!(status, GoalStatus::Met { .. })));
    assert!((52..=120).contains(&generation.tests.iter().map(|test| test.steps.len()).sum::<usize>()));
}

#[test]
fn induction_proves_unreachability_in_an_infinite_state_space() {
    let text = "input up: bool\nstate a, b: int = 0\nnext a = if up then a + 1 else a\nnext b = if up then b + 2 else b\neffect e = b < a";
    let spec = Spec::parse("endless", text).unwrap();
    let suite =
        generate(&spec, &Options { faults: "none".parse().unwrap(), steps: 30, ..Options::default() }).unwrap().suite();
    assert_eq!((suite.infeasible.len(), suite.undecided.len()), (1, 0));
    assert_eq!(suite.infeasible[0].purpose, "e is true, at a state that can be reached");
}

#[test]
fn a_state_outside_its_declared_step_or_range_is_explored() {
    let text = "input p: bool\nstate v: real in [0..4] step 1 = 4\nnext v = if p then v / 2 else v + 3\neffect e = v == 0.25\neffect f = v > 8";
    let spec = Spec::parse("halving", text).unwrap();
    let generation =
        generate(&spec, &Options { faults: "none".parse().unwrap(), steps: 10, ..Options::default() }).unwrap();
    assert!(
        generation.constraint_statuses.iter().all(|status| matches!(status, GoalStatus::Met { .. })),
        "{:?}",
        generation.constraint_statuses
    );
}

#[test]
fn steps_use_boundary_values_without_boundary_faults() {
    let text =
        "input v: int in [0..1000]\nstate on: bool = false\nnext on = v > 733 or on and v > 217\neffect e = next on";
    let spec = Spec::parse("latch", text).unwrap();
    let generation = generate(&spec, &Options { faults: "none".parse().unwrap(), ..Options::default() }).unwrap();
    let values: Vec<String> =
        generation.tests.iter().flat_map(|test| &test.steps).map(|inputs| spec.show(&inputs[0])).collect();
    assert!(["217", "218", "733", "734"].iter().all(|value| values.contains(&value.to_string())), "{values:?}");
}

#[test]
fn a_goal_that_needs_a_constant_input_is_reached_in_an_infinite_state_space() {
    let text = "input pay: bool\nstate debt: real = 1000\nnext debt = if pay then debt - 100 else debt * 1.05\neffect over = debt > 9000";
    let spec = Spec::parse("loan", text).unwrap();
    let options = Options { faults: "none".parse().unwrap(), steps: 60, budget: 0.02, ..Options::default() };
    assert!(
        generate(&spec, &options)
            .unwrap()
            .constraint_statuses
            .iter()
            .all(|status| matches!(status, GoalStatus::Met { .. }))
    );
}

#[test]
fn independent_alarms_with_state_explosion_have_the_statuses_of_a_single_alarm() {
    let count_equivalent = |alarm_count: usize| {
        let alarm = "input v#: int in [0..9] state t#: int in [0..3] = 0 next t# = if v# > 6 then min(t# + 1, 3) else 0
            state l#: bool = false next l# = next t# >= 3 or l# and not ack effect a# = next l#\n";
        let alarms: String = (0..alarm_count).map(|index| alarm.replace('#', &index.to_string())).collect();
        let spec = Spec::parse("alarms", &format!("input ack: bool {alarms}")).unwrap();
        let generation = generate(&spec, &Options::default()).unwrap();
        assert!(generation.suite().undecided.is_empty());
        generation.fault_statuses.iter().filter(|status| **status == GoalStatus::Impossible).count()
    };
    let single_alarm_count = count_equivalent(1);
    assert!(single_alarm_count > 0);
    assert_eq!(count_equivalent(8), 8 * single_alarm_count);
}
