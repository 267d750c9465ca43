//! Compares the findings about `plausible` conditions with exhaustive evaluation.

use std::collections::HashSet;

use borgen::{CheckOptions, Finding, FindingKind, Level, check};
use fastrand::Rng;

use crate::lang::spec::{DefinitionKind, Role, Spec, Value};
use crate::test_support::random_spec::{enumerate_inputs, enumerate_values};
use crate::test_support::seeds::get_seeds;

fn make_random_spec(random: &mut Rng, has_state: bool) -> String {
    let mut text = "input x: int in [0..7] input p: bool observed y: int in [0..7] observed q: bool\n".to_owned();
    text += match has_state {
        true => "state n: int in [0..9] = 0 next n = if p then min(n + 2, 6) else 0\n",
        false => "let n = 7 - x\n",
    };
    text += "effect e = x > n or p and x == 1\n";
    let premises = ["p", "e", "not e", "x > 4", "n == 3", "n > 5", "x == n", "q", "x < 2 and not p"];
    let conclusions = ["q", "not q", "y > x", "y <= n", "y == x", "abs(y - n) < 2", "2 * y == x", "x < 7", "x > 0"];
    for index in 0..random.usize(1..=3) {
        let (premise, conclusion) = (random.choice(premises).unwrap(), random.choice(conclusions).unwrap());
        text += &format!("plausible c{index} = {premise} implies {conclusion}\n");
    }
    text
}

/// Returns whether every assignment of the `observed` variables falsifies a condition, given `known_values` for the
/// inputs and the state.
fn is_contradictory(spec: &Spec, known_values: &[Value]) -> bool {
    let observed = spec.variables.iter().filter(|variable| variable.role == Role::Observed);
    let assignments = observed.fold(vec![known_values.to_vec()], |prefixes, variable| {
        let extend_prefix = |prefix: &Vec<Value>| {
            enumerate_values(&variable.ty).into_iter().map(|value| [&prefix[..], &[value]].concat()).collect::<Vec<_>>()
        };
        prefixes.iter().flat_map(extend_prefix).collect()
    });
    assignments.into_iter().map(|variables| spec.evaluate(variables)).all(|step| {
        spec.definitions.iter().any(|definition| {
            definition.kind == DefinitionKind::Plausible && step[definition.root] == Value::Bool(false)
        })
    })
}

/// Returns the inputs and the state of every reachable step.
fn list_reachable_steps(spec: &Spec) -> Vec<Vec<Value>> {
    let (mut steps, mut visited, mut pending) = (Vec::new(), HashSet::new(), vec![spec.initial_state()]);
    while let Some(state) = pending.pop() {
        if visited.insert(state.clone()) {
            for step in enumerate_inputs(spec).into_iter().map(|inputs| [inputs, state.clone()].concat()) {
                pending.push(spec.evaluate(step.clone()).next_state());
                steps.push(step);
            }
        }
    }
    steps
}

#[test]
fn a_defect_is_reported_iff_some_reachable_step_has_unsatisfiable_plausible_conditions() {
    let mut outcomes = HashSet::new();
    for seed in get_seeds(60) {
        let text = make_random_spec(&mut Rng::with_seed(seed), seed % 2 == 0);
        let spec = Spec::parse("random", &text).unwrap();
        let is_relevant = |finding: &Finding| {
            matches!(finding.kind, FindingKind::ViolatedPlausible | FindingKind::ContradictoryPlausible)
        };
        let findings: Vec<Finding> =
            check(&spec, &CheckOptions::default()).findings.into_iter().filter(is_relevant).collect();
        let expected = list_reachable_steps(&spec).iter().any(|step| is_contradictory(&spec, step));
        assert_eq!(!findings.is_empty(), expected, "{text}");
        for finding in &findings {
            assert_eq!(finding.level(), Level::Defect, "{text}");
            let inputs = finding.witnesses[0].steps.iter().map(|step| step[..spec.get_inputs().len()].to_vec());
            assert!(is_contradictory(&spec, &spec.run(inputs).last().unwrap().variables), "{text}");
        }
        outcomes.insert((spec.has_state(), findings.first().map(|finding| finding.kind)));
    }
    assert_eq!(outcomes.len(), 6, "{outcomes:?}");
}
