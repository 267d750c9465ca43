//! Highlights one test step in the graph: the value of each vertex, and the controlling edges that form the sensitized
//! paths.
//!
//! Invariant: if the controlling operands of a vertex and the variables that it reads keep their values, the vertex
//! keeps its value for any values of its other operands.

use super::model::{Edge, EdgeKind, Graph, VertexId, VertexKind};
use crate::lang::spec::{Evaluation, Value};

#[derive(Debug, Clone)]
pub struct Highlighting {
    /// Indexed by vertex.
    pub values: Vec<Value>,
    /// Indexed by edge: whether the edge controls the value of its target vertex.
    pub is_controlling: Vec<bool>,
}

impl Graph<'_> {
    pub fn highlight_step(&self, evaluation: &Evaluation<'_>) -> Highlighting {
        let values = self.vertices.iter().map(|vertex| evaluation[vertex.node].clone()).collect();
        let mut highlighting = Highlighting { values, is_controlling: vec![true; self.edges.len()] };
        for id in self.iter_ids() {
            let (vertex, operands) = (&self[id], self.get_operands(id));
            let unmasked = evaluation[vertex.unmasked].truth();
            match vertex.kind {
                VertexKind::And | VertexKind::Or if unmasked == Some(vertex.kind == VertexKind::Or) => {
                    for (index, edge) in vertex.edges.clone().zip(operands) {
                        highlighting.is_controlling[index] = highlighting.get_edge_value(edge) == unmasked;
                    }
                }
                VertexKind::Choice { ordered } => self.highlight_choice(id, ordered, &mut highlighting),
                _ => {}
            }
            if vertex.node != vertex.unmasked {
                for (index, edge) in vertex.edges.clone().zip(operands) {
                    highlighting.is_controlling[index] = match (edge.kind, highlighting.values[id.index()].truth()) {
                        (EdgeKind::Mask, value) => {
                            value == Some(true) || highlighting.get_edge_value(edge) == Some(true)
                        }
                        (_, value) => highlighting.is_controlling[index] && value == unmasked,
                    };
                }
            }
        }
        highlighting
    }

    fn highlight_choice(&self, choice: VertexId, ordered: bool, highlighting: &mut Highlighting) {
        let iter_branches =
            || self.get_operands(choice).iter().filter(|edge| edge.kind == EdgeKind::Operand).map(|edge| edge.from);
        let get_condition =
            |branch: VertexId| self.get_operands(branch).first().filter(|edge| edge.kind == EdgeKind::Condition);
        let is_enabled = |&branch: &VertexId| {
            get_condition(branch).is_none_or(|edge| highlighting.get_edge_value(edge) == Some(true))
        };
        let taken = iter_branches().find(is_enabled);
        let is_default_taken = taken.is_none_or(|branch| get_condition(branch).is_none());
        for (index, branch) in self[choice].edges.clone().zip(iter_branches()) {
            let is_taken = Some(branch) == taken;
            highlighting.values[branch.index()] = Value::Bool(is_taken);
            highlighting.is_controlling[index] = is_taken || is_default_taken || ordered && Some(branch) < taken;
            for index in self[branch].edges.clone() {
                highlighting.is_controlling[index] = is_taken || self.edges[index].kind == EdgeKind::Condition;
            }
        }
    }
}

impl Highlighting {
    /// Returns the Boolean value of the source of `edge`, negated if the edge is.
    pub fn get_edge_value(&self, edge: &Edge) -> Option<bool> {
        self.values[edge.from.index()].truth().map(|value| value != edge.negated)
    }

    /// Returns, for each vertex, whether a path of controlling edges leads from it to one of `roots`.
    pub fn find_sensitized_vertices(&self, graph: &Graph<'_>, roots: &[VertexId]) -> Vec<bool> {
        let mut is_sensitized = vec![false; graph.vertices.len()];
        roots.iter().for_each(|root| is_sensitized[root.index()] = true);
        for id in graph.iter_ids().rev() {
            for index in graph[id].edges.clone() {
                is_sensitized[graph.edges[index].from.index()] |=
                    is_sensitized[id.index()] && self.is_controlling[index];
            }
        }
        is_sensitized
    }
}
