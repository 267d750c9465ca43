//! Checks necessary conditions on a program's values: each `plausible` condition, and the type of each `observed`
//! variable.

use rustc_hash::FxHashMap;

use super::dependencies::{Dependencies, Dependency};
use super::record::Fields;
use super::rounding::RoundingModel;
use crate::base::source::Span;
use crate::lang::spec::{DefinitionKind, Evaluation, Label, NodeId, Op, Role, Spec, Value, VariableId};

/// A condition that is false or undefined.
#[derive(Debug, Clone)]
pub struct PlausibilityViolation<'s> {
    pub name: &'s str,
    pub label: &'s Label,
    /// `true` if the condition is false, and `false` if it is undefined.
    pub is_certain: bool,
    /// The error message, with the values that the condition reads.
    pub reason: String,
}

pub struct PlausibilityChecker<'s> {
    spec: &'s Spec,
    pub(super) conditions: Vec<Condition<'s>>,
    /// The index in `spec.results` of each result's root.
    result_indexes: FxHashMap<NodeId, usize>,
    /// `None` if the program outputs no real number.
    rounding: Option<RoundingModel>,
}

pub struct CheckedStep<'s> {
    /// Computed from the logged results. Its `next_state` is the state for the next step.
    pub evaluation: Evaluation<'s>,
    /// Indexed by condition: the violation, or whether it was triggered (its values are present and any premise is
    /// true).
    pub outcomes: Vec<Result<bool, PlausibilityViolation<'s>>>,
}

pub(super) struct Condition<'s> {
    pub name: &'s str,
    pub label: &'s Label,
    pub span: Span,
    pub dependencies: Dependencies,
    pub kind: ConditionKind,
}

#[derive(Clone, Copy)]
pub(super) enum ConditionKind {
    /// The root of a `plausible` condition.
    Expression(NodeId),
    /// The type of an `observed` number.
    Type(VariableId),
}

impl<'s> PlausibilityChecker<'s> {
    pub fn new(spec: &'s Spec) -> PlausibilityChecker<'s> {
        let expressions =
            spec.definitions.iter().filter(|declaration| declaration.kind == DefinitionKind::Plausible).map(
                |definition| Condition {
                    name: &definition.name,
                    label: &definition.label,
                    span: definition.span,
                    dependencies: Dependencies::new(spec, &[definition.root], &[]),
                    kind: ConditionKind::Expression(definition.root),
                },
            );
        let variables = spec.variables.iter().zip((0..).map(VariableId::new));
        let observed_numbers =
            variables.filter(|(declaration, _)| declaration.role == Role::Observed && declaration.ty.is_number());
        let types = observed_numbers.map(|(variable, id)| Condition {
            name: &variable.name,
            label: &variable.label,
            span: variable.span,
            dependencies: Dependencies::new(spec, &[], &[id]),
            kind: ConditionKind::Type(id),
        });
        let result_indexes = spec.list_result_roots().zip(0..).collect();
        PlausibilityChecker {
            spec,
            conditions: expressions.chain(types).collect(),
            result_indexes,
            rounding: RoundingModel::new(spec),
        }
    }

    /// Checks every condition on one step of a program.
    ///
    /// `variables` has the inputs, the state and the `observed` values; `results` has the program's effects and outputs
    /// in declaration order. A missing value is [`Value::Undefined`]. The spec's own value of a result is never used. A
    /// condition is skipped if all logged values that it reads are missing.
    pub fn check_step(&self, variables: Vec<Value>, results: &[Value]) -> CheckedStep<'s> {
        let evaluation = self.spec.evaluate_with_overrides(variables, |node, _| {
            self.result_indexes.get(&node).map(|&index| results.get(index).cloned().unwrap_or(Value::Undefined))
        });
        let check_condition = |condition: &Condition<'s>| {
            condition.check_values(&evaluation).or_else(|violation| {
                let is_explained = violation.is_certain
                    && self.rounding.as_ref().is_some_and(|rounding| match condition.kind {
                        ConditionKind::Type(variable) => rounding.is_near_type(&evaluation, variable),
                        ConditionKind::Expression(root) => rounding.is_true_with_rounding(&evaluation, root),
                    });
                if is_explained { Ok(true) } else { Err(violation) }
            })
        };
        let outcomes = self.conditions.iter().map(check_condition).collect();
        CheckedStep { evaluation, outcomes }
    }
}

impl<'s> Condition<'s> {
    /// Returns a violation if the condition is undefined because the program logged NaN or an infinity. For an
    /// `observed` variable, only its type condition reports this.
    pub fn find_non_finite(
        &self,
        evaluation: &Evaluation<'s>,
        fields: &dyn Fields,
    ) -> Option<PlausibilityViolation<'s>> {
        let is_reported = |dependency: Dependency| match self.kind {
            ConditionKind::Type(_) => true,
            ConditionKind::Expression(root) => {
                matches!(dependency, Dependency::Result(_)) && evaluation[root] == Value::Undefined
            }
        };
        self.dependencies.direct.iter().find_map(|&dependency| {
            let name = dependency.get_name(evaluation.spec);
            let is_candidate = is_reported(dependency) && *dependency.get_value(evaluation) == Value::Undefined;
            let text = is_candidate.then(|| fields.get_text(name))??;
            Some(self.make_violation(true, format!("{name} = {text} is not a number")))
        })
    }

    fn make_violation(&self, is_certain: bool, reason: String) -> PlausibilityViolation<'s> {
        PlausibilityViolation { name: self.name, label: self.label, is_certain, reason }
    }

    fn check_values(&self, evaluation: &Evaluation<'s>) -> Result<bool, PlausibilityViolation<'s>> {
        let (spec, direct) = (evaluation.spec, &self.dependencies.direct);
        let is_missing = |dependency: &&Dependency| *dependency.get_value(evaluation) == Value::Undefined;
        // State variables have a value in every record, so they do not indicate that the condition applies.
        let mut logged = direct.iter().filter(|dependency| dependency.is_logged(spec)).peekable();
        if logged.peek().is_some() && logged.all(|dependency| is_missing(&dependency)) {
            return Ok(false);
        }
        let format_values = || self.dependencies.format_values(evaluation);
        let (is_certain, reason) = match self.kind {
            ConditionKind::Type(variable) => {
                let ty = &spec[variable].ty;
                if ty.contains_value(&evaluation.variables[variable.index()]) {
                    return Ok(true);
                }
                (true, format!("{} is outside `{}`", format_values(), spec.sources.get_slice(ty.span)))
            }
            ConditionKind::Expression(root) => match (evaluation[root].truth(), direct.iter().find(is_missing)) {
                (Some(true), _) => return Ok(is_triggered(evaluation, root)),
                (Some(false), _) => (true, format!("false for {}", format_values())),
                (None, Some(missing)) => (false, format!("there is no value for {}", missing.get_name(spec))),
                (None, None) => (false, format!("undefined for {}", format_values())),
            },
        };
        Err(self.make_violation(is_certain, reason))
    }
}

/// Returns `false` only if the satisfied condition at `root` is vacuous: an implication with a false premise.
fn is_triggered(evaluation: &Evaluation<'_>, root: NodeId) -> bool {
    let node = &evaluation.spec[evaluation.spec.resolve_references(root)];
    node.op != Op::Implies || evaluation[node.operands[0]] != Value::Bool(false)
}
