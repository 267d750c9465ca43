//! A spec as a cause-effect graph. Vertices are stored in one arena in topological order, operands first.

use std::ops::{Index, Range};

use crate::base::arena::index_type;
use crate::lang::spec::{DefinitionId, NodeId, Spec, VariableId};

index_type!(pub VertexId);

#[derive(Debug, Clone)]
pub struct Graph<'s> {
    pub spec: &'s Spec,
    pub vertices: Vec<Vertex>,
    pub edges: Vec<Edge>,
    /// The effects and outputs in declaration order, then the next value of each state variable.
    pub roots: Vec<VertexId>,
    pub constraints: Vec<CauseConstraint>,
}

#[derive(Debug, Clone)]
pub struct Vertex {
    pub kind: VertexKind,
    pub role: Role,
    /// The spec node whose value the vertex displays.
    pub node: NodeId,
    /// The same node before `masks` statements are applied.
    pub unmasked: NodeId,
    pub definition: Option<DefinitionId>,
    /// The text of a comparison or formula; empty for a gate, a choice or a variable.
    pub text: String,
    /// The variables and constants that occur in `text` and have no operand vertex.
    pub reads: Vec<VariableId>,
    pub constants: Vec<DefinitionId>,
    /// The indexes of its incoming edges in `Graph::edges`.
    pub edges: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VertexKind {
    Variable(VariableId),
    Comparison,
    And,
    Or,
    Xor,
    /// A definition that only names its single operand.
    Alias,
    /// Selects the first branch whose condition is true. `ordered` is false for `cases`, where the order is irrelevant.
    Choice {
        ordered: bool,
    },
    /// One branch of a choice. Its value is true if the branch is taken.
    Branch,
    Formula,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Cause,
    Intermediate,
    Result,
    State,
    Next,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    pub from: VertexId,
    pub negated: bool,
    pub kind: EdgeKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EdgeKind {
    Operand,
    /// The condition of a branch.
    Condition,
    /// The source is an effect that masks the target.
    Mask,
}

/// An E, I, O or R constraint. In an R constraint, the first member requires the second.
#[derive(Debug, Clone)]
pub struct CauseConstraint {
    pub letter: &'static str,
    pub description: &'static str,
    pub members: Vec<Edge>,
}

impl VertexKind {
    /// Returns the symbol of a gate or choice, and its description for the legend.
    pub fn get_symbol(self) -> Option<(&'static str, &'static str)> {
        match self {
            VertexKind::And => Some(("∧", "and")),
            VertexKind::Or => Some(("∨", "or")),
            VertexKind::Xor => Some(("⊕", "xor")),
            VertexKind::Choice { .. } => Some(("?", "choice")),
            _ => None,
        }
    }
}

impl Graph<'_> {
    pub fn iter_ids(&self) -> impl DoubleEndedIterator<Item = VertexId> + use<> {
        (0..self.vertices.len()).map(VertexId::new)
    }

    pub fn get_operands(&self, vertex: VertexId) -> &[Edge] {
        &self.edges[self[vertex].edges.clone()]
    }

    /// Returns the name of the definition or variable that `vertex` represents.
    pub fn get_name(&self, vertex: VertexId) -> Option<String> {
        match (self[vertex].definition, self[vertex].kind) {
            (Some(definition), _) => Some(self.spec.format_reference(definition)),
            (None, VertexKind::Variable(variable)) => Some(self.spec[variable].name.clone()),
            _ => None,
        }
    }
}

impl Index<VertexId> for Graph<'_> {
    type Output = Vertex;

    fn index(&self, id: VertexId) -> &Vertex {
        &self.vertices[id.index()]
    }
}
