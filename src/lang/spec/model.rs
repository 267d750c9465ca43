//! The type-checked spec. Its nodes are in one arena in topological order (operands first), so evaluation is a single
//! pass.
//!
//! `a < b <= c`, `in`, `min(a, b, c)` and `masks` are desugared to binary nodes, with repeated operands copied.
//! Invariant: each definition and assumption is a tree, and only an [`Op::Ref`] shares a node.

use std::ops::{Index, Range};

use super::arithmetic::Arithmetic;
use super::label::Label;
use super::node::{Node, NodeId};
use super::safety::Safety;
use super::types::DeclaredType;
use crate::base::number::Number;
use crate::base::source::{SourceMap, Span};
use crate::lang::operator::{DefinitionId, MemberId, Op, Value, VariableId};

/// A parsed and type-checked spec, created by [`Spec::parse`].
#[derive(Debug, Clone)]
pub struct Spec {
    pub(crate) sources: SourceMap,
    /// The text of the `title` statement.
    pub title: Option<String>,
    /// How the program under test computes reals.
    pub arithmetic: Arithmetic,
    /// The inputs, state variables and observed results, in that order; each group in declaration order.
    pub(crate) variables: Vec<Variable>,
    /// The definitions in topological order (dependencies first).
    pub(crate) definitions: Vec<Definition>,
    /// The effects and outputs in declaration order.
    pub(crate) results: Vec<DefinitionId>,
    /// The assumptions in source order, including the range constraints of inputs.
    pub(crate) assumptions: Vec<Assumption>,
    pub(crate) nodes: Vec<Node>,
    /// The names of all enum members, indexed by `MemberId`. Enumerations that list the same name share the member.
    pub(crate) members: Vec<String>,
    /// For each member, whether it can be written without quotes.
    pub(crate) is_unquoted_member: Vec<bool>,
    pub(crate) safety: Safety,
}

#[derive(Debug, Clone)]
pub(crate) struct Variable {
    pub name: String,
    pub label: Label,
    pub role: Role,
    pub ty: DeclaredType,
    /// The span of the name in the declaration.
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Input,
    /// The value is the constant `initial` at the first step, and afterwards that of `next` at the previous step.
    State {
        initial: DefinitionId,
        next: DefinitionId,
    },
    /// A program result whose exact value is unspecified. No result or assumption depends on it.
    Observed,
}

#[derive(Debug, Clone)]
pub(crate) struct Definition {
    /// For `Next` and `Initial`, the name of the state variable.
    pub name: String,
    pub label: Label,
    pub kind: DefinitionKind,
    pub declared_type: Option<DeclaredType>,
    /// The `within` value of an output.
    pub tolerance: Option<Number>,
    /// The definition's tree is exactly the nodes `first..=root`.
    pub first: NodeId,
    pub root: NodeId,
    /// The span of the name in the definition.
    pub span: Span,
}

impl Definition {
    pub fn list_nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        to_node_ids(self.first.index()..self.root.index() + 1)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DefinitionKind {
    Const,
    Cause,
    Let,
    Effect,
    Output,
    Initial,
    Next,
    Plausible,
}

#[derive(Debug, Clone)]
pub struct Assumption {
    pub kind: AssumptionKind,
    pub label: Label,
    /// The assumption's tree is exactly the nodes `first..=root`.
    pub first: NodeId,
    pub root: NodeId,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AssumptionKind {
    Range(VariableId),
    Assume,
    /// For `Exclusive`, `Inclusive` and `ExactlyOne`, the root compares a `count` of the operands with 1.
    Exclusive,
    Inclusive,
    ExactlyOne,
    /// The root is an `implies`.
    Requires,
}

fn to_node_ids(range: Range<usize>) -> impl DoubleEndedIterator<Item = NodeId> {
    range.map(NodeId::new)
}

impl Spec {
    pub(crate) fn list_node_ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        to_node_ids(0..self.nodes.len())
    }

    /// Returns the inputs. They are a prefix of `variables`, so an index into the slice is also a [`VariableId`].
    pub(crate) fn get_inputs(&self) -> &[Variable] {
        &self.variables[..self.variables.partition_point(|variable| variable.role == Role::Input)]
    }

    /// Returns the input names in the order in which [`Spec::evaluate`] takes their values.
    pub fn input_names(&self) -> impl Iterator<Item = &str> {
        self.get_inputs().iter().map(|input| input.name.as_str())
    }

    /// Returns the names of the effects and outputs in declaration order.
    pub fn result_names(&self) -> impl Iterator<Item = &str> {
        self.results.iter().map(|&result| self[result].name.as_str())
    }

    /// Returns the value of the enum member `name`, or `None` if the spec has no such member.
    pub fn member(&self, name: &str) -> Option<Value> {
        self.members.iter().position(|member| member == name).map(|index| Value::Member(MemberId::new(index)))
    }

    /// Returns each state variable with the definitions of its initial value and its next value.
    pub(crate) fn list_state_variables(&self) -> impl Iterator<Item = (VariableId, DefinitionId, DefinitionId)> + '_ {
        let non_inputs = self.variables.iter().enumerate().skip(self.get_inputs().len());
        non_inputs.filter_map(|(index, variable)| match variable.role {
            Role::State { initial, next } => Some((VariableId::new(index), initial, next)),
            _ => None,
        })
    }

    /// Returns whether the spec declares a `state` variable.
    pub fn has_state(&self) -> bool {
        self.list_state_variables().next().is_some()
    }

    /// Returns the definition whose tree contains `node`, or `None` for a node of an assumption.
    pub(crate) fn find_enclosing_definition(&self, node: NodeId) -> Option<DefinitionId> {
        let index = self.definitions.partition_point(|definition| definition.root < node);
        let definition = self.definitions.get(index)?;
        (definition.first <= node).then(|| DefinitionId::new(index))
    }

    /// Follows `Op::Ref` edges from `node`, and returns the first node that is not a reference.
    pub(crate) fn resolve_references(&self, mut node: NodeId) -> NodeId {
        while let Op::Ref(_) = self[node].op {
            node = self[node].operands[0];
        }
        node
    }

    /// Returns, for each node, whether it is in the fan-in cone of `roots`, which includes the roots.
    pub(crate) fn find_fanin_cone(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        let mut is_in_cone = vec![false; self.nodes.len()];
        for root in roots {
            is_in_cone[root.index()] = true;
        }
        for node in self.list_node_ids().rev() {
            if is_in_cone[node.index()] {
                for operand in &self[node].operands {
                    is_in_cone[operand.index()] = true;
                }
            }
        }
        is_in_cone
    }

    /// Returns the root nodes of the effects and outputs.
    pub(crate) fn list_result_roots(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.results.iter().map(|&result| self[result].root)
    }

    /// Formats `value` for display, without quotes around an enum member.
    pub fn show(&self, value: &Value) -> String {
        match value {
            Value::Bool(boolean) => boolean.to_string(),
            Value::Number(number) => number.to_string(),
            Value::Member(member) => self.members[member.index()].clone(),
            Value::Undefined => "undefined".to_owned(),
        }
    }
}

macro_rules! indexed_by {
    ($id:ty, $item:ty, $field:ident) => {
        impl Index<$id> for Spec {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    };
}

indexed_by!(NodeId, Node, nodes);
indexed_by!(VariableId, Variable, variables);
indexed_by!(DefinitionId, Definition, definitions);
