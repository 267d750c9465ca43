//! Locates the nodes at which floating-point evaluation differs from exact arithmetic, so that their inputs can be
//! perturbed.

use crate::lang::spec::{
    Evaluation, Expectation, NodeId, Op, ProgramValue, Spec, Tolerance, Translation, Value, Verdict,
};

pub(super) struct FloatErrorLocator {
    translations: Vec<Translation>,
    tolerances: Vec<Tolerance>,
    /// For each node, whether a result or a next state depends on it.
    is_used: Vec<bool>,
}

impl FloatErrorLocator {
    /// Returns `None` if `spec` has no floating-point arithmetic.
    pub fn new(spec: &Spec) -> Option<FloatErrorLocator> {
        let translations = Translation::list_inexact(spec, spec.arithmetic);
        (!translations.is_empty() && spec.has_float_arithmetic()).then(|| FloatErrorLocator {
            translations,
            tolerances: spec.get_tolerances(),
            is_used: spec.find_fanin_cone(spec.list_computed_roots()),
        })
    }

    /// Returns the comparisons, roundings and results that differ from `exact` in some translation.
    pub fn locate_errors(&self, exact: &Evaluation<'_>) -> Vec<NodeId> {
        let mut errors: Vec<NodeId> =
            self.translations.iter().flat_map(|&translation| self.locate_in_translation(exact, translation)).collect();
        errors.sort_unstable();
        errors.dedup();
        errors
    }

    /// A wrong discontinuous node is corrected to its exact value, so that each error is reported once.
    fn locate_in_translation(&self, exact: &Evaluation<'_>, translation: Translation) -> Vec<NodeId> {
        let spec = exact.spec;
        let variables = translation.convert_variables(spec, &exact.variables);
        let (mut values, mut errors) = (Vec::<ProgramValue>::with_capacity(spec.nodes.len()), Vec::new());
        for id in spec.list_node_ids() {
            let (node, get_operand) = (&spec[id], |index: usize| &values[spec[id].operands[index].index()]);
            let value = translation.apply_operator(&node.op, node.operands.len(), get_operand, &variables);
            let corrected = match (&node.op, &value, &exact[id]) {
                (Op::Compare(_), ProgramValue::Exact(actual), expected) => {
                    (actual != expected).then(|| ProgramValue::Exact(expected.clone()))
                }
                (_, &ProgramValue::Float(actual), Value::Number(expected)) => {
                    let jump = match node.op {
                        Op::Floor | Op::Ceil | Op::FloorDivide | Op::Quot => Some(1.0),
                        Op::Round(places) => Some(10_f64.powi(-places)),
                        Op::Mod | Op::Percent | Op::Rem => translation.to_float(get_operand(1)),
                        _ => None,
                    };
                    let expected = jump.map(|jump| (translation.arithmetic.to_float(expected), jump.abs()));
                    expected
                        .filter(|(expected, jump)| (actual - expected).abs() > jump / 2.0)
                        .map(|(expected, _)| ProgramValue::Float(expected))
                }
                _ => None,
            };
            errors.extend((corrected.is_some() && self.is_used[id.index()]).then_some(id));
            values.push(corrected.unwrap_or(value));
        }
        let is_wrong = |(root, tolerance): &(NodeId, &Tolerance)| {
            Expectation::new(exact[*root].clone()).check_value(tolerance, &values[root.index()]) != Verdict::Accepted
        };
        errors.extend(spec.list_result_roots().zip(&self.tolerances).filter(is_wrong).map(|(root, _)| root));
        errors
    }
}
