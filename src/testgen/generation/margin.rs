//! The condition under which an exact mutant's result differs by more than the rounding margin.

use crate::base::number::Number;
use crate::engine::encode::{
    Encoding, PartialValue, SymbolicSpec, SymbolicValue, encode_difference, encode_nodes, encode_operator,
};
use crate::lang::fault::Fault;
use crate::lang::spec::{Op, Relation, Tolerance};
use crate::smt::term::{Linear, Lit, TermStore};

/// Returns a literal that holds on every input on which `run` rejects the exact mutant.
pub(super) fn encode_rejection(circuit: &mut SymbolicSpec<'_>, fault: &Fault, tolerances: &[Tolerance]) -> Lit {
    let (spec, replacement) = (circuit.spec, circuit.encode_expression(&fault.build_replacement(circuit.spec)));
    let (terms, variables): (_, Vec<PartialValue>) =
        (&mut circuit.terms, circuit.encodings.iter().map(Encoding::get_partial_value).collect());
    let mutant = encode_nodes(terms, spec, &variables, |_, node, _| (node == fault.node).then(|| replacement.clone()));
    let mut rejection = Lit::FALSE;
    for (root, tolerance) in spec.list_result_roots().zip(tolerances) {
        let (expected, actual) = (&circuit.node_values[root.index()], &mutant[root.index()]);
        if expected != actual {
            let exceeds_within = encode_difference(terms, &expected.value, &actual.value, tolerance.within.as_ref());
            let exceeds_margin = encode_margin_excess(terms, expected, actual, tolerance);
            let differs = terms.make_and(exceeds_within, exceeds_margin);
            rejection = terms.make_disjunction([rejection, differs, !actual.defined]);
        }
    }
    rejection
}

/// Mirrors [`Tolerance::get_margin`]: the excess over `within` exceeds the largest term if it exceeds each of them.
fn encode_margin_excess(
    terms: &mut TermStore,
    expected: &PartialValue,
    actual: &PartialValue,
    tolerance: &Tolerance,
) -> Lit {
    if tolerance.get_margin_terms().is_empty() {
        return Lit::TRUE;
    }
    let difference = PartialValue::from_total(SymbolicValue::Arith(
        actual.value.as_linear().subtract_form(expected.value.as_linear()),
    ));
    let [distance, magnitude] =
        [&difference, expected].map(|value| encode_operator(terms, &Op::Abs, 1, |_| value).value);
    let excess =
        distance.as_linear().subtract_form(&Linear::from_constant(tolerance.within.clone().unwrap_or(Number::ZERO)));
    let is_nonzero =
        terms.make_comparison(expected.value.as_linear(), Relation::NotEqual, &Linear::from_constant(Number::ZERO));
    let exceeds = |terms: &mut TermStore, bound: Linear| terms.make_comparison(&excess, Relation::Greater, &bound);
    let exceeds_zero_margin = exceeds(terms, Linear::from_constant(tolerance.get_margin(&Number::ZERO)));
    let mut exceeds_all = terms.make_or(is_nonzero, exceeds_zero_margin);
    for term in tolerance.get_margin_terms() {
        let relative = exceeds(terms, magnitude.as_linear().scale_by(&Number::from_power_of_ten(term.relative)));
        let cap =
            term.cap.map_or(Lit::FALSE, |cap| exceeds(terms, Linear::from_constant(Number::from_power_of_ten(cap))));
        let exceeds_term = terms.make_or(relative, cap);
        exceeds_all = terms.make_and(exceeds_all, exceeds_term);
    }
    exceeds_all
}
