//! Singular expressions over a few variables, and the fraction of them that a strategy's tests distinguish.

use std::collections::BTreeSet;

use borgen::{Cell, FaultClasses, Options, Spec, Strategy, generate};

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];

#[derive(Clone)]
pub struct Formula {
    pub text: String,
    /// The truth table: bit `p` is the value at point `p`, whose bit `v` is the value of variable `v`.
    pub table: u32,
}

/// Returns one list per parenthesization of the variables in `order`, left-associative first. Each list has every
/// choice of `and` and `or` and, if `has_negations`, of the variables' polarities.
pub fn shapes(order: &[usize], variable_count: usize, has_negations: bool) -> Vec<Vec<Formula>> {
    if let [variable] = *order {
        let build_literal = |polarity: bool| Formula {
            text: format!("{}{}", if polarity { "" } else { "not " }, NAMES[variable]),
            table: (0..1 << variable_count)
                .filter(|point| (point >> variable & 1 == 1) == polarity)
                .map(|point| 1 << point)
                .sum(),
        };
        return vec![[true, false].into_iter().take(1 + usize::from(has_negations)).map(build_literal).collect()];
    }
    let mut formula_lists = Vec::new();
    for (left, right) in (1..order.len()).rev().map(|split_index| order.split_at(split_index)) {
        for lefts in shapes(left, variable_count, has_negations) {
            for rights in shapes(right, variable_count, has_negations) {
                let pairs = lefts.iter().flat_map(|a| rights.iter().map(move |b| (a, b)));
                let joined = pairs.flat_map(|(a, b)| {
                    [("and", a.table & b.table), ("or", a.table | b.table)]
                        .map(|(operator, table)| Formula { text: format!("({} {operator} {})", a.text, b.text), table })
                });
                formula_lists.push(joined.collect());
            }
        }
    }
    formula_lists
}

fn distinct(formulas: impl Iterator<Item = Formula>) -> Vec<Formula> {
    let mut truth_tables = BTreeSet::new();
    formulas.filter(|formula| truth_tables.insert(formula.table)).collect()
}

/// Returns the distinct formulas with the variables in a fixed order, each optionally negated.
pub fn in_fixed_order(variable_count: usize) -> Vec<Formula> {
    distinct(shapes(&Vec::from_iter(0..variable_count), variable_count, true).into_iter().flatten())
}

/// Returns the distinct formulas with the variables in any order.
pub fn in_any_order(variable_count: usize, has_negations: bool) -> Vec<Formula> {
    let orders = (0..variable_count).fold(vec![Vec::new()], |prefixes: Vec<Vec<usize>>, _| {
        let extend_prefix =
            |prefix: &Vec<usize>, next: usize| (!prefix.contains(&next)).then(|| [prefix, &[next][..]].concat());
        prefixes
            .iter()
            .flat_map(|prefix| (0..variable_count).filter_map(move |next| extend_prefix(prefix, next)))
            .collect()
    });
    distinct(orders.iter().flat_map(|order| shapes(order, variable_count, has_negations)).flatten())
}

pub fn spec_of(text: &str, variable_count: usize) -> Spec {
    let text = format!("input {}: bool\neffect result = {text}", NAMES[..variable_count].join(", "));
    Spec::parse("formula", &text).expect("a well-formed spec")
}

/// Returns the set of points that `strategy` alone tests, as a bit mask.
pub fn points(text: &str, variable_count: usize, strategy: Strategy) -> u32 {
    let (spec, options) =
        (spec_of(text, variable_count), Options { strategy, faults: FaultClasses::NONE, ..Options::default() });
    let encode_point =
        |inputs: &[Cell]| inputs.iter().rev().fold(0, |point, cell| point << 1 | u32::from(*cell == Cell::Bool(true)));
    let suite = generate(&spec, &options).expect("a small spec").suite();
    suite.tests.iter().map(|test| 1 << encode_point(&test.steps[0].inputs)).sum()
}

/// Returns the mean number of tests per formula, and the mean percentage of the other formulas that they distinguish
/// from it.
pub fn score(formulas: &[Formula], variable_count: usize, strategy: Strategy) -> (f64, f64) {
    let (mut test_count, mut distinguished_count) = (0, 0);
    for formula in formulas {
        let points = points(&formula.text, variable_count, strategy);
        test_count += points.count_ones();
        distinguished_count += formulas.iter().filter(|other| (other.table ^ formula.table) & points != 0).count();
    }
    let formula_count = formulas.len() as f64;
    (
        f64::from(test_count) / formula_count,
        100.0 * distinguished_count as f64 / (formula_count * (formula_count - 1.0)),
    )
}
