//! Reduces the spec's `plausible` conditions and `observed` types to data tables, by partial evaluation.
//!
//! A step fixes the inputs, the state and each result that it expects without tolerance. The residual condition is a
//! set of regions over the remaining results, so exported code needs no expression evaluator.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::breakpoints::find_breakpoints;
use super::error::ExportError;
use super::regions::{Partition, Region, find_violating_regions};
use crate::base::number::Number;
use crate::lang::spec::DeclaredType;
use crate::lang::spec::{
    Arithmetic, Definition, DefinitionKind, Evaluation, Label, NodeId, Op, Role, Spec, Type, Value, Variable,
};
use crate::suite::file::{Binding, Cell, Step, Suite};

#[derive(Default)]
pub(super) struct PlausibilityTables {
    /// The result columns that the program must return at every step.
    pub checked_columns: Vec<usize>,
    /// The failure message of each condition.
    pub messages: Vec<String>,
    /// For each step of each test, in order: pairs of a condition's index and a region that violates it.
    pub violations: Vec<Vec<(usize, Region)>>,
}

struct Condition<'s> {
    definition: &'s Definition,
    /// The condition's nodes within one step, in topological order. Results are leaves.
    nodes: Vec<NodeId>,
    /// The result columns that the condition depends on through state variables.
    state_columns: Vec<usize>,
}

struct ConditionReducer<'s> {
    spec: &'s Spec,
    /// Maps each result's root node, and each use of an `observed` variable, to its column.
    columns: FxHashMap<NodeId, usize>,
    types: FxHashMap<usize, DeclaredType>,
    /// The columns of the results that have no tolerance.
    exact_columns: FxHashSet<usize>,
}

impl PlausibilityTables {
    /// `suite` must have the results of `spec` in declaration order, and a column for each `observed` variable.
    pub fn new(suite: &Suite, spec: &Spec) -> Result<PlausibilityTables, ExportError> {
        let indices: FxHashMap<&str, usize> = suite.results.iter().map(String::as_str).zip(0..).collect();
        let observed: Vec<(usize, &Variable)> =
            iter_observed(spec).map(|variable| (indices[&*variable.name], variable)).collect();
        let reducer = ConditionReducer::new(spec, &observed, &indices);
        let conditions: Vec<Condition<'_>> =
            iter_conditions(spec).map(|definition| reducer.build_condition(definition)).collect();
        let mut plausibility = PlausibilityTables::default();
        plausibility.messages.extend(conditions.iter().map(|condition| describe_condition(spec, condition.definition)));
        let mut type_violations = Vec::new();
        for &(column, variable) in &observed {
            let regions = reduce_type(column, &variable.ty, spec.arithmetic)
                .map_err(|cause| make_unsupported_error("observed", &variable.name, cause))?;
            type_violations.extend(regions.into_iter().map(|region| (plausibility.messages.len(), region)));
            plausibility.messages.push(format!(
                "{} is outside `{}`",
                variable.name,
                spec.sources.get_slice(variable.ty.span)
            ));
        }
        if plausibility.messages.is_empty() {
            return Ok(plausibility);
        }
        let leaves =
            conditions.iter().flat_map(|condition| &condition.nodes).filter_map(|node| reducer.columns.get(node));
        let checked_columns = BTreeSet::from_iter(leaves.chain(observed.iter().map(|(column, _)| column)));
        plausibility.checked_columns = checked_columns.into_iter().copied().collect();
        let binding = Binding::new(spec, suite);
        for test in &suite.tests {
            // The caller has checked that each input has a value of its type.
            let inputs = binding.convert_inputs(test).map_err(|problems| ExportError::new(&problems[0]))?;
            for (exact, step) in spec.run(inputs).zip(&test.steps) {
                let mut violations = type_violations.clone();
                for (index, condition) in conditions.iter().enumerate() {
                    let regions = reducer.reduce_condition(condition, &exact, step);
                    let regions = regions
                        .map_err(|cause| make_unsupported_error("plausible", &condition.definition.name, cause))?;
                    violations.extend(regions.into_iter().map(|region| (index, region)));
                }
                plausibility.violations.push(violations);
            }
        }
        Ok(plausibility)
    }

    /// Whether a program that returns every expected result can still violate a condition.
    pub fn can_fail(&self) -> bool {
        self.violations.iter().any(|violations| !violations.is_empty())
    }
}

impl<'s> ConditionReducer<'s> {
    fn new(spec: &'s Spec, observed: &[(usize, &Variable)], indices: &FxHashMap<&str, usize>) -> ConditionReducer<'s> {
        let observed_uses = spec.list_node_ids().filter_map(|node| match spec[node].op {
            Op::Variable(id) if spec[id].role == Role::Observed => Some((node, indices[&*spec[id].name])),
            _ => None,
        });
        let results = || spec.results.iter().copied().enumerate();
        let result_types = results().map(|(column, result)| (column, spec.get_result_type(result)));
        let exact_results =
            results().filter(|&(_, result)| spec[result].tolerance.as_ref().is_none_or(Number::is_zero));
        ConditionReducer {
            spec,
            columns: spec.list_result_roots().zip(0..).chain(observed_uses).collect(),
            types: result_types
                .chain(observed.iter().map(|(column, variable)| (*column, variable.ty.clone())))
                .collect(),
            exact_columns: exact_results.map(|(column, _)| column).collect(),
        }
    }

    fn is_leaf(&self, node: NodeId) -> bool {
        self.columns.contains_key(&node) || matches!(self.spec[node].op, Op::Variable(_))
    }

    fn build_condition(&self, definition: &'s Definition) -> Condition<'s> {
        let spec = self.spec;
        let filter_nodes = |is_selected: Vec<bool>| spec.list_node_ids().filter(move |node| is_selected[node.index()]);
        let nodes: Vec<NodeId> =
            filter_nodes(spec.find_dependencies([definition.root], |node| self.is_leaf(node))).collect();
        let variables = nodes.iter().copied().filter(|node| self.is_leaf(*node) && !self.columns.contains_key(node));
        let state_nodes = filter_nodes(spec.find_dependencies(variables, |node| self.columns.contains_key(&node)));
        let state_columns = state_nodes.filter_map(|node| self.columns.get(&node).copied()).collect();
        Condition { definition, nodes, state_columns }
    }

    fn reduce_condition(
        &self,
        condition: &Condition<'_>,
        exact: &Evaluation<'_>,
        step: &Step,
    ) -> Result<Vec<Region>, &'static str> {
        let is_free = |column: &usize| !self.exact_columns.contains(column) || step.expect[*column] == Cell::Missing;
        if condition.state_columns.iter().any(is_free) {
            return Err("reads a state that depends on a result which the tests do not expect exactly");
        }
        let leaves = condition.nodes.iter().filter_map(|node| Some((*node, *self.columns.get(node)?)));
        let free_columns: FxHashMap<NodeId, usize> = leaves.filter(|(_, column)| is_free(column)).collect();
        let mut breakpoints = find_breakpoints(exact, &condition.nodes, |node| self.is_leaf(node), &free_columns)?;
        let dimensions: BTreeMap<usize, usize> =
            BTreeSet::from_iter(free_columns.values().copied()).into_iter().zip(0..).collect();
        let build_partition = |column: &usize| {
            Partition::new(
                *column,
                &self.types[column],
                self.spec.arithmetic,
                &breakpoints.remove(column).unwrap_or_default(),
            )
        };
        let partitions: Vec<Partition> = dimensions.keys().map(build_partition).collect::<Result<_, _>>()?;
        find_violating_regions(&partitions, &|samples| {
            let mut values: FxHashMap<NodeId, Value> = FxHashMap::default();
            for &id in &condition.nodes {
                let node = &self.spec[id];
                let value = match free_columns.get(&id) {
                    Some(column) => samples[dimensions[column]].clone(),
                    None if self.is_leaf(id) => exact[id].clone(),
                    None => node.op.apply_to_operands(node.operands.len(), |index| &values[&node.operands[index]]),
                };
                values.insert(id, value);
            }
            values[&condition.definition.root] == Value::Bool(true)
        })
    }
}

fn reduce_type(column: usize, ty: &Type, arithmetic: Arithmetic) -> Result<Vec<Region>, &'static str> {
    if ty.get_domain().step.as_ref().is_some_and(|step| ty.is_real() || *step != Number::ONE) {
        return Err("has a `step`");
    }
    let bounds = ty.get_domain().low.iter().chain(&ty.get_domain().high).map(|bound| &bound.value);
    let partition =
        Partition::new(column, ty, arithmetic, &bounds.chain(&ty.get_domain().allowed_values).cloned().collect())?;
    find_violating_regions(&[partition], &|samples| ty.contains_value(&samples[0]))
}

fn make_unsupported_error(keyword: &str, name: &str, cause: &str) -> ExportError {
    ExportError::new(format!(
        "test code cannot check `{keyword} {name}`, which {cause}; `borgen run` checks it, on a program or on recorded results"
    ))
}

pub(super) fn iter_observed(spec: &Spec) -> impl Iterator<Item = &Variable> {
    spec.variables.iter().filter(|variable| variable.role == Role::Observed)
}

pub(super) fn iter_conditions(spec: &Spec) -> impl Iterator<Item = &Definition> {
    spec.definitions.iter().filter(|definition| definition.kind == DefinitionKind::Plausible)
}

fn describe_condition(spec: &Spec, Definition { name, label, root, .. }: &Definition) -> String {
    let Label { requirements, .. } = label;
    let ids = if requirements.is_empty() { String::new() } else { format!(" [{}]", requirements.join(", ")) };
    format!("plausible {name}{ids}: `{}` does not hold", spec.format_truncated(&(*root).into()))
}
