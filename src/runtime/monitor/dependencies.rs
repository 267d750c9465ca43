//! Finds the variables and results that a `plausible` condition or a `map` rule reads.
//!
//! An effect or output is the program's value, so it is read from the log and its definition is not traversed.

use std::collections::BTreeSet;

use crate::lang::spec::{DefinitionId, DefinitionKind, Evaluation, NodeId, Op, Role, Spec, Value, VariableId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependency {
    Variable(VariableId),
    Result(DefinitionId),
}

impl Dependency {
    pub fn get_name(self, spec: &Spec) -> &str {
        match self {
            Dependency::Variable(variable) => &spec[variable].name,
            Dependency::Result(result) => &spec[result].name,
        }
    }

    pub fn get_value<'e>(self, evaluation: &'e Evaluation<'_>) -> &'e Value {
        match self {
            Dependency::Variable(variable) => evaluation.variables.get(variable.index()).unwrap_or(&Value::Undefined),
            Dependency::Result(result) => &evaluation[evaluation.spec[result].root],
        }
    }

    /// Whether the value is read from a log field, which is true of every dependency except a state variable.
    pub fn is_logged(self, spec: &Spec) -> bool {
        !matches!(self, Dependency::Variable(variable) if matches!(spec[variable].role, Role::State { .. }))
    }
}

#[derive(Debug, Clone, Default)]
pub struct Dependencies {
    /// The dependencies at the current step, including state variables. Sorted.
    pub direct: Vec<Dependency>,
    /// The dependencies read from the log, at the current step or, through a state variable, at an earlier one. Sorted.
    pub logged: Vec<Dependency>,
}

impl Dependencies {
    /// Finds the dependencies of the expressions at `roots` and of `variables` themselves.
    pub fn new(spec: &Spec, roots: &[NodeId], variables: &[VariableId]) -> Dependencies {
        let get_result = |node: NodeId| {
            let is_result =
                |&id: &DefinitionId| matches!(spec[id].kind, DefinitionKind::Effect | DefinitionKind::Output);
            spec.find_definition_by_root(node).filter(is_result)
        };
        let get_dependency = |node: NodeId| match (get_result(node), &spec[node].op) {
            (Some(result), _) => Some(Dependency::Result(result)),
            (None, &Op::Variable(variable)) => Some(Dependency::Variable(variable)),
            _ => None,
        };
        let collect = |roots: Vec<NodeId>, is_leaf: &dyn Fn(NodeId) -> bool| {
            let mut dependencies = BTreeSet::from_iter(variables.iter().copied().map(Dependency::Variable));
            if !roots.is_empty() {
                let is_dependency = spec.find_dependencies(roots, is_leaf);
                dependencies
                    .extend(spec.list_node_ids().filter(|node| is_dependency[node.index()]).filter_map(get_dependency));
            }
            Vec::from_iter(dependencies)
        };
        let next_roots = variables.iter().filter_map(|&variable| match spec[variable].role {
            Role::State { next, .. } => Some(spec[next].root),
            _ => None,
        });
        let direct = collect(roots.to_vec(), &|node| get_dependency(node).is_some());
        let mut logged = collect(roots.iter().copied().chain(next_roots).collect(), &|node| get_result(node).is_some());
        logged.retain(|dependency| dependency.is_logged(spec));
        Dependencies { direct, logged }
    }

    /// Formats the direct dependencies as `a = 1, b = true`.
    pub fn format_values(&self, evaluation: &Evaluation<'_>) -> String {
        let spec = evaluation.spec;
        let format_value = |dependency: &Dependency| {
            format!("{} = {}", dependency.get_name(spec), spec.show(dependency.get_value(evaluation)))
        };
        self.direct.iter().map(format_value).collect::<Vec<_>>().join(", ")
    }
}
