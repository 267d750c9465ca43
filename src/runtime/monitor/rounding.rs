//! Decides whether floating-point rounding in the program explains a violated `plausible` condition or `observed` type.

use rustc_hash::FxHashSet;

use crate::base::number::Number;
use crate::lang::spec::{
    Evaluation, NodeId, Op, ProgramValue, Role, Spec, Tolerance, Translation, Type, Value, VariableId,
};

pub(super) struct RoundingModel {
    /// Indexed by node: whether it depends on a real number that the program output.
    is_rounded: Vec<bool>,
    magnitudes: Vec<f64>,
    result_roots: FxHashSet<NodeId>,
    translations: Vec<Translation>,
}

impl RoundingModel {
    /// Returns `None` if no result and no `observed` variable is real.
    pub fn new(spec: &Spec) -> Option<RoundingModel> {
        let real_results =
            spec.list_result_roots().zip(spec.get_tolerances()).filter(|(_, tolerance)| tolerance.is_real);
        let real_roots: FxHashSet<NodeId> = real_results.map(|(root, _)| root).collect();
        let is_observed_real =
            |variable: &crate::lang::spec::Variable| variable.role == Role::Observed && variable.ty.is_real();
        let mut is_rounded: Vec<bool> = Vec::with_capacity(spec.nodes.len());
        for (id, node) in spec.list_node_ids().zip(&spec.nodes) {
            let is_program_value =
                real_roots.contains(&id) || matches!(node.op, Op::Variable(source) if is_observed_real(&spec[source]));
            is_rounded.push(
                is_program_value
                    || node.ty.is_number() && node.operands.iter().any(|source| is_rounded[source.index()]),
            );
        }
        (!real_roots.is_empty() || spec.variables.iter().any(is_observed_real)).then(|| RoundingModel {
            is_rounded,
            magnitudes: spec.estimate_magnitudes(),
            result_roots: spec.list_result_roots().collect(),
            translations: Translation::list_inexact(spec, spec.arithmetic),
        })
    }

    /// Whether the value of `variable` is within rounding tolerance of a value of its type.
    pub fn is_near_type(&self, evaluation: &Evaluation<'_>, variable: VariableId) -> bool {
        let ty = &evaluation.spec[variable].ty;
        let Some(actual) = evaluation.variables[variable.index()].number() else { return false };
        let nearest_multiples = ty.get_domain().step.iter().map(|step| &actual.divide_by(step).round(0) * step);
        let bounds = ty.get_domain().low.iter().chain(&ty.get_domain().high).map(|bound| bound.value.clone());
        let candidates: Vec<Number> =
            nearest_multiples.chain(bounds).chain(ty.get_domain().allowed_values.iter().cloned()).collect();
        let magnitude = ty.get_domain().high.as_ref().map_or(1.0, |high| high.value.to_f64().abs());
        let tolerance = Tolerance::new(evaluation.spec.arithmetic, ty, None, magnitude);
        candidates
            .into_iter()
            .any(|value| tolerance.accepts_value(&value, actual) && ty.contains_value(&Value::Number(value)))
    }

    /// Whether the condition at `root` is true if operands within rounding tolerance compare as equal, or if it is
    /// evaluated in the program's arithmetic.
    pub fn is_true_with_rounding(&self, evaluation: &Evaluation<'_>, root: NodeId) -> bool {
        let spec = evaluation.spec;
        let tolerant = spec.evaluate_with_overrides(evaluation.variables.clone(), |id, evaluated| {
            match (&spec[id].op, &spec[id].operands[..]) {
                _ if self.result_roots.contains(&id) => Some(evaluation[id].clone()),
                (Op::Compare(relation), &[left, right]) => {
                    let is_equal =
                        self.is_rounding_of(evaluated, left, right) || self.is_rounding_of(evaluated, right, left);
                    is_equal.then(|| Value::Bool(relation.is_satisfied_by(std::cmp::Ordering::Equal)))
                }
                _ => None,
            }
        });
        tolerant[root] == Value::Bool(true)
            || self.translations.iter().any(|&translation| self.is_true_in_translation(evaluation, root, translation))
    }

    fn is_rounding_of(&self, evaluation: &Evaluation<'_>, expected: NodeId, actual: NodeId) -> bool {
        let magnitude = self.magnitudes[expected.index()].max(self.magnitudes[actual.index()]);
        let tolerance = Tolerance::new(evaluation.spec.arithmetic, &Type::REAL, None, magnitude);
        let values =
            evaluation[expected].number().zip(evaluation[actual].number()).filter(|_| self.is_rounded[actual.index()]);
        values.is_some_and(|(expected, actual)| tolerance.accepts_value(expected, actual))
    }

    fn is_true_in_translation(&self, evaluation: &Evaluation<'_>, root: NodeId, translation: Translation) -> bool {
        let spec = evaluation.spec;
        let variables = translation.convert_variables(spec, &evaluation.variables);
        let mut values: Vec<ProgramValue> = Vec::with_capacity(root.index() + 1);
        for (id, node) in spec.list_node_ids().zip(&spec.nodes[..=root.index()]) {
            let get_operand = |index: usize| &values[node.operands[index].index()];
            values.push(match (self.result_roots.contains(&id), evaluation[id].number()) {
                (true, Some(actual)) if self.is_rounded[id.index()] => {
                    ProgramValue::Float(spec.arithmetic.to_float(actual))
                }
                (true, _) => ProgramValue::Exact(evaluation[id].clone()),
                (false, _) => translation.apply_operator(&node.op, node.operands.len(), get_operand, &variables),
            });
        }
        values[root.index()] == ProgramValue::Exact(Value::Bool(true))
    }
}
