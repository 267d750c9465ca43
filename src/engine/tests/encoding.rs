//! Differential tests of the term encoding and its Z3 translation against the reference evaluator.

use crate::engine::encode::{SymbolicSpec, SymbolicValue, encode_difference};
use crate::lang::spec::{Spec, Value};
use crate::smt::solver::{Answer, ResourceLimits, Solver};
use crate::smt::term::{ContextSimplifier, Lit, Simulator, TermStore};
use crate::test_support::random_spec::{enumerate_inputs, generate_random_spec};
use crate::test_support::seeds::get_seeds;

/// Returns two literals: the inputs equal `inputs`, and every node has the value that the evaluator computes.
fn encode_expected_values(circuit: &mut SymbolicSpec<'_>, inputs: &[Value]) -> (Lit, Lit) {
    let evaluation = circuit.spec.evaluate(inputs.to_vec());
    let (mut has_inputs, mut matches_evaluator) = (Lit::TRUE, Lit::TRUE);
    for (encoding, value) in circuit.encodings.iter().zip(inputs) {
        let differs = encode_difference(&mut circuit.terms, &encoding.value, &SymbolicValue::from_value(value), None);
        has_inputs = circuit.terms.make_and(has_inputs, !differs);
    }
    for node in circuit.spec.list_node_ids() {
        let node_value = &circuit.node_values[node.index()];
        let is_equal = match &evaluation[node] {
            Value::Undefined => !node_value.defined,
            value => {
                let differs =
                    encode_difference(&mut circuit.terms, &node_value.value, &SymbolicValue::from_value(value), None);
                circuit.terms.make_and(node_value.defined, !differs)
            }
        };
        matches_evaluator = circuit.terms.make_and(matches_evaluator, is_equal);
    }
    (has_inputs, matches_evaluator)
}

fn assert_agreement(text: &str, stride: usize) {
    let spec = Spec::parse("spec", text).unwrap();
    let (mut circuit, mut solver) = (SymbolicSpec::new(&spec), Solver::new(&ResourceLimits::default()));
    for inputs in enumerate_inputs(&spec).iter().step_by(stride) {
        let (has_inputs, matches_evaluator) = encode_expected_values(&mut circuit, inputs);
        assert!(
            Simulator::new(&circuit.terms, &[matches_evaluator])
                .simulate_tests(&[circuit.encode_values(inputs)])
                .is_covered(0, 0),
            "{text}{inputs:?}"
        );
        assert!(
            matches!(solver.check_sat(&circuit.terms, &[has_inputs, matches_evaluator]), Answer::Sat(_)),
            "{text}{inputs:?}"
        );
        assert!(
            matches!(solver.check_sat(&circuit.terms, &[has_inputs, !matches_evaluator]), Answer::Unsat(_)),
            "{text}{inputs:?}"
        );
    }
}

#[test]
fn z3_encoding_matches_the_evaluator_on_random_specs() {
    get_seeds(25).for_each(|seed| assert_agreement(&generate_random_spec(seed), 23));
}

#[test]
fn z3_division_matches_the_evaluator_with_negative_and_zero_divisors() {
    let outputs: String = ["/", "div", "mod", "quot", "rem"]
        .iter()
        .enumerate()
        .map(|(index, op)| format!("output by_input{index} = a {op} b\noutput by_constant{index} = a {op} -2\n"))
        .collect();
    for (a, b) in
        [("int in [-4..4]", "int in [-2..2]"), ("real in [-1.5..1.5] step 0.5", "real in [-0.8..0.8] step 0.4")]
    {
        assert_agreement(&format!("input a: {a}\ninput b: {b}\n{outputs}output near = round(a / 4, 1)"), 1);
    }
}

#[test]
fn equivalent_comparisons_normalize_to_one_literal() {
    let spellings =
        ["x > 10", "10 < x", "x >= 11", "not x <= 10", "2 * x > 21", "-x < -10", "x + y - 10 > y", "x / 4 > 2.5"];
    let effects: String =
        spellings.iter().enumerate().map(|(index, text)| format!("effect e{index} = {text}\n")).collect();
    let spec = Spec::parse("spec", &format!("input x, y: int\n{effects}effect other = x >= 10")).unwrap();
    let circuit = SymbolicSpec::new(&spec);
    let lits: Vec<Lit> = spec.list_result_roots().map(|root| circuit.get_lit(root)).collect();
    assert_eq!(lits[..spellings.len()], vec![lits[0]; spellings.len()]);
    assert_ne!(lits[spellings.len()].get_term(), lits[0].get_term());
}

#[test]
fn simplified_query_is_equivalent_and_its_sources_imply_each_conjunct() {
    let (mut reduced_count, mut refuted_count) = (0, 0);
    for seed in get_seeds(60) {
        let (text, mut random) = (generate_random_spec(seed), fastrand::Rng::with_seed(seed));
        let spec = Spec::parse("spec", &text).unwrap();
        let mut circuit = SymbolicSpec::new(&spec);
        let conditions = spec.list_node_ids().filter(|&node| spec[node].ty.is_bool());
        let mut pool: Vec<Lit> = conditions.map(|node| circuit.get_lit(node)).collect();
        pool.extend(circuit.assumptions.iter().flat_map(|assumption| circuit.terms.list_conjuncts(assumption.lit)));
        for _ in 0..pool.len() {
            let [a, b] = [(); 2].map(|()| pool[random.usize(..pool.len())].with_polarity(random.bool()));
            pool.push(circuit.terms.make_and(a, b));
        }
        let assignments: Vec<_> = enumerate_inputs(&spec).iter().map(|inputs| circuit.encode_values(inputs)).collect();
        let evaluate_conjunction = |terms: &TermStore, lits: &[Lit]| {
            let matrix = Simulator::new(terms, lits).simulate_tests(&assignments);
            (0..assignments.len())
                .map(|assignment| (0..lits.len()).all(|lit| matrix.is_covered(assignment, lit)))
                .collect::<Vec<bool>>()
        };
        let (mut simplifier, mut solver) =
            (ContextSimplifier::new(&circuit.terms), Solver::new(&ResourceLimits::default()));
        for round in 0..30 {
            let count = random.usize(2..7);
            let lits: Vec<Lit> =
                random.choose_multiple(&pool, count).iter().map(|lit| lit.with_polarity(random.u8(..3) == 0)).collect();
            let simplified = simplifier.simplify_query(&circuit.terms, &lits);
            let (simplified_lits, expected) = (simplified.list_lits(), evaluate_conjunction(&circuit.terms, &lits));
            assert_eq!(evaluate_conjunction(&simplifier.terms, &simplified_lits), expected, "{text}");
            for &conjunct in &simplified_lits {
                let sources: Vec<Lit> = simplified.list_sources(&[conjunct]).iter().map(|&index| lits[index]).collect();
                let (antecedent, consequent) = (
                    evaluate_conjunction(&circuit.terms, &sources),
                    evaluate_conjunction(&simplifier.terms, &[conjunct]),
                );
                assert!(
                    antecedent.iter().zip(consequent).all(|(antecedent, consequent)| !antecedent || consequent),
                    "{text}"
                );
            }
            if round % 10 == 0 && expected.contains(&true) {
                assert!(!matches!(solver.check_sat(&simplifier.terms, &simplified_lits), Answer::Unsat(_)), "{text}");
            }
            reduced_count += usize::from(simplified_lits.len() < lits.len());
            refuted_count += usize::from(simplified_lits == [Lit::FALSE]);
        }
    }
    assert!(reduced_count > refuted_count + 100 && refuted_count > 100, "{reduced_count} {refuted_count}");
}
