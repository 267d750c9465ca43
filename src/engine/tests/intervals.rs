//! Interval search against brute force and Z3, on the detection conditions of random specs.

use regex::Regex;

use crate::engine::encode::{ObservabilityAnalysis, SymbolicSpec};
use crate::lang::fault::{FaultClasses, list_faults};
use crate::lang::spec::Spec;
use crate::smt::interval::{IntervalAnswer, IntervalSolver};
use crate::smt::solver::{Answer, ResourceLimits, Solver};
use crate::smt::term::{Lit, Model, Simulator};
use crate::test_support::random_spec::{enumerate_inputs, generate_random_spec};
use crate::test_support::seeds::get_seeds;

const GOALS_PER_SPEC: usize = 40;

/// Returns a sample of the detection conditions, each in conjunction with the assumptions.
fn sample_goals(circuit: &mut SymbolicSpec<'_>, seed: u64) -> Vec<Lit> {
    let faults = list_faults(circuit.spec, FaultClasses::DEFAULT).unwrap();
    let faults = fastrand::Rng::with_seed(seed).choose_multiple(&faults, GOALS_PER_SPEC);
    let valid = circuit.terms.make_conjunction(circuit.assumptions.iter().map(|assumption| assumption.lit));
    let goals = ObservabilityAnalysis::new(circuit).encode_detections(circuit, faults);
    goals.into_iter().map(|goal| circuit.terms.make_and(goal, valid)).collect()
}

/// Returns whether `goal` is satisfiable, if the search decides it. Asserts that a model satisfies it.
fn decide_goal(circuit: &SymbolicSpec<'_>, solver: &mut IntervalSolver, goal: Lit, has_restarts: bool) -> Option<bool> {
    let (terms, lits) = (&circuit.terms, circuit.terms.list_conjuncts(goal));
    match if has_restarts {
        solver.solve_with_restarts(terms, &lits, 20_000)
    } else {
        solver.solve(terms, &lits, &[], 20_000)
    } {
        IntervalAnswer::Sat(values) => {
            let mut model = Model::default();
            model.resize_tables(terms);
            values.into_iter().for_each(|(var, value)| _ = model.set_value(var, value));
            assert!(model.evaluate_lit(terms, goal));
            Some(true)
        }
        IntervalAnswer::Unsat => Some(false),
        IntervalAnswer::Unknown => None,
    }
}

#[test]
fn answers_agree_with_brute_force_on_finite_inputs() {
    let mut counts = [0, 0];
    for seed in get_seeds(40) {
        let text = generate_random_spec(seed);
        let spec = Spec::parse("random", &text).unwrap();
        let (mut circuit, mut solver) = (SymbolicSpec::new(&spec), IntervalSolver::default());
        let goals = sample_goals(&mut circuit, seed);
        let tests: Vec<_> = enumerate_inputs(&spec).iter().map(|inputs| circuit.encode_values(inputs)).collect();
        let matrix = Simulator::new(&circuit.terms, &goals).simulate_tests(&tests);
        for (index, &goal) in goals.iter().enumerate() {
            if let Some(is_sat) = decide_goal(&circuit, &mut solver, goal, index % 2 == 0) {
                assert_eq!(is_sat, matrix.count_covering_tests(index) > 0, "goal {index} of\n{text}");
                counts[usize::from(is_sat)] += 1;
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
}

#[test]
fn z3_finds_no_model_of_a_refuted_goal_on_continuous_and_unbounded_inputs() {
    let (step, integer_range) = (Regex::new(r" step [\d.]+").unwrap(), Regex::new(r"int in \[0\.\.3\]").unwrap());
    let mut refuted_count = 0;
    for seed in get_seeds(20) {
        let text = integer_range.replace_all(&step.replace_all(&generate_random_spec(seed), ""), "int").into_owned();
        let Ok(spec) = Spec::parse("random", &text) else { continue };
        let (mut circuit, mut solver) = (SymbolicSpec::new(&spec), IntervalSolver::default());
        let mut z3 = Solver::new(&ResourceLimits::new(0.01));
        for (index, goal) in sample_goals(&mut circuit, seed).into_iter().enumerate() {
            if decide_goal(&circuit, &mut solver, goal, index % 2 == 0) == Some(false) {
                let answer = z3.check_sat(&circuit.terms, &[goal]);
                assert!(!matches!(answer, Answer::Sat(_) | Answer::NoDecimal), "goal {index} of\n{text}");
                refuted_count += 1;
            }
        }
    }
    assert!(refuted_count > 100, "{refuted_count}");
}
