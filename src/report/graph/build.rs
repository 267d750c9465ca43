//! Builds the cause-effect graph of a spec. Nested uses of one connective are flattened into one gate, and `not`
//! becomes a flag on an edge.

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{CauseConstraint, Edge, EdgeKind, Graph, Role, Vertex, VertexId, VertexKind};
use crate::base::stack::ensure_stack;
use crate::lang::spec::{
    self, Assumption, AssumptionKind, DefinitionId, DefinitionKind, NodeId, Op, Relation, Spec, VariableId,
};

struct GraphBuilder<'s> {
    graph: Graph<'s>,
    definitions: FxHashMap<DefinitionId, VertexId>,
    variables: FxHashMap<VariableId, VertexId>,
    /// Anonymous comparisons by their text, so that all occurrences share one vertex.
    comparisons: FxHashMap<String, VertexId>,
}

/// A vertex that is not yet in the graph, although its operands are.
struct PendingVertex {
    vertex: Vertex,
    operands: Vec<Edge>,
}

impl PendingVertex {
    fn new(form: VertexKind, node: NodeId, operands: Vec<Edge>) -> PendingVertex {
        let role = if form == VertexKind::Comparison { Role::Cause } else { Role::Intermediate };
        let (text, reads, constants) = Default::default();
        let vertex =
            Vertex { kind: form, role, node, unmasked: node, definition: None, text, reads, constants, edges: 0..0 };
        PendingVertex { vertex, operands }
    }
}

impl<'s> Graph<'s> {
    pub fn from_spec(spec: &'s Spec) -> Graph<'s> {
        let (vertices, edges, roots, restrictions, definitions, variables, comparisons) = Default::default();
        let graph = Graph { spec, vertices, edges, roots, constraints: restrictions };
        let mut builder = GraphBuilder { graph, definitions, variables, comparisons };
        (0..spec.definitions.len()).for_each(|index| builder.add_definition(DefinitionId::new(index)));
        let restrictions =
            spec.assumptions.iter().filter_map(|assumption| builder.build_restriction(assumption)).collect();
        let roots = spec.list_computed_definitions();
        Graph {
            roots: roots.map(|root| builder.definitions[&root]).collect(),
            constraints: restrictions,
            ..builder.graph
        }
    }
}

impl GraphBuilder<'_> {
    fn add_vertex(&mut self, PendingVertex { vertex, operands }: PendingVertex) -> VertexId {
        let Graph { vertices, edges, .. } = &mut self.graph;
        vertices.push(Vertex { edges: edges.len()..edges.len() + operands.len(), ..vertex });
        edges.extend(operands);
        VertexId::new(vertices.len() - 1)
    }

    fn add_definition(&mut self, id: DefinitionId) {
        let spec = self.graph.spec;
        let role = match spec[id].kind {
            DefinitionKind::Cause => Role::Cause,
            DefinitionKind::Let => Role::Intermediate,
            DefinitionKind::Effect | DefinitionKind::Output => Role::Result,
            DefinitionKind::Next => Role::Next,
            _ => return,
        };
        let (mut body, mut masks) = (spec[id].root, Vec::new());
        while let Some((masking, unmasked)) = match_mask(spec, body) {
            masks.push(Edge { kind: EdgeKind::Mask, ..self.build_edge(masking) });
            body = unmasked;
        }
        let mut pending = self.build_vertex(body);
        pending.operands.append(&mut masks);
        let role = if role == Role::Intermediate { pending.vertex.role } else { role };
        pending.vertex = Vertex { role, node: spec[id].root, definition: Some(id), ..pending.vertex };
        let vertex = self.add_vertex(pending);
        self.definitions.insert(id, vertex);
    }

    fn build_restriction(&mut self, assumption: &Assumption) -> Option<CauseConstraint> {
        let (spec, root) = (self.graph.spec, assumption.root);
        let (letter, description, list) = match assumption.kind {
            AssumptionKind::Exclusive => ("E", "at most one", spec[root].operands[0]),
            AssumptionKind::Inclusive => ("I", "at least one", spec[root].operands[0]),
            AssumptionKind::ExactlyOne => ("O", "exactly one", spec[root].operands[0]),
            AssumptionKind::Requires => ("R", "requires", root),
            _ => return None,
        };
        Some(CauseConstraint {
            letter,
            description,
            members: spec[list].operands.iter().map(|&member| self.build_edge(member)).collect(),
        })
    }

    /// Returns an edge that carries the value of `node`, and adds its source vertex if necessary.
    fn build_edge(&mut self, mut node: NodeId) -> Edge {
        let (spec, mut negated) = (self.graph.spec, false);
        while spec[node].op == Op::Not {
            (node, negated) = (spec[node].operands[0], !negated);
        }
        let from = match spec[node].op {
            Op::Ref(definition) if self.definitions.contains_key(&definition) => self.definitions[&definition],
            Op::Variable(variable) => self.intern_variable(variable, node),
            _ => ensure_stack(|| self.intern_expression(node)),
        };
        Edge { from, negated, kind: EdgeKind::Operand }
    }

    fn intern_variable(&mut self, variable: VariableId, node: NodeId) -> VertexId {
        if let Some(&existing) = self.variables.get(&variable) {
            return existing;
        }
        let mut pending = PendingVertex::new(VertexKind::Variable(variable), node, Vec::new());
        pending.vertex.role =
            if self.graph.spec[variable].role == spec::Role::Input { Role::Cause } else { Role::State };
        let vertex = self.add_vertex(pending);
        self.variables.insert(variable, vertex);
        vertex
    }

    fn intern_expression(&mut self, node: NodeId) -> VertexId {
        let spec = self.graph.spec;
        let text = matches!(spec[node].op, Op::Compare(_)).then(|| spec.format_truncated(&node.into()));
        // Truncated text does not identify a comparison uniquely.
        let text = text.filter(|text| !text.ends_with('…'));
        if let Some(&existing) = text.as_ref().and_then(|text| self.comparisons.get(text)) {
            return existing;
        }
        let pending = self.build_vertex(node);
        let vertex = self.add_vertex(pending);
        self.comparisons.extend(text.map(|text| (text, vertex)));
        vertex
    }

    fn build_vertex(&mut self, node: NodeId) -> PendingVertex {
        let spec = self.graph.spec;
        let (op, operands) = (&spec[node].op, &spec[node].operands);
        let mut build_binary = |form: VertexKind, negate_first: bool| {
            let (first, second) = (self.build_edge(operands[0]), self.build_edge(operands[1]));
            PendingVertex::new(form, node, vec![Edge { negated: first.negated != negate_first, ..first }, second])
        };
        match op {
            Op::Implies => build_binary(VertexKind::Or, true),
            Op::Xor => build_binary(VertexKind::Xor, false),
            Op::Compare(relation) if spec[operands[0]].ty.is_bool() => {
                build_binary(VertexKind::Xor, *relation == Relation::Equal)
            }
            Op::Compare(_) => self.build_text_vertex(VertexKind::Comparison, node),
            Op::And => self.build_gate(VertexKind::And, node),
            Op::Or => self.build_gate(VertexKind::Or, node),
            Op::If | Op::Rule { .. } => self.build_choice(node),
            _ if self.has_own_vertex(node) => PendingVertex::new(VertexKind::Alias, node, vec![self.build_edge(node)]),
            _ => self.build_text_vertex(VertexKind::Formula, node),
        }
    }

    fn build_gate(&mut self, form: VertexKind, node: NodeId) -> PendingVertex {
        let (spec, mut pending, mut operands) = (self.graph.spec, vec![node], Vec::new());
        while let Some(descendant) = pending.pop() {
            if spec[descendant].op == spec[node].op {
                pending.extend(spec[descendant].operands.iter().rev());
            } else {
                operands.push(self.build_edge(descendant));
            }
        }
        PendingVertex::new(form, node, deduplicate_edges(operands))
    }

    fn build_choice(&mut self, node: NodeId) -> PendingVertex {
        let spec = self.graph.spec;
        let ordered = spec[node].op == Op::If;
        let (mut rest, mut branches) = (node, Vec::new());
        while rest == node || spec[rest].op == if ordered { Op::If } else { Op::Rule { is_first: false } } {
            let operands = &spec[rest].operands;
            let prefix = match (ordered, branches.is_empty()) {
                (true, true) => "if … then",
                (true, false) => "else if … then",
                (false, _) => "when … then",
            };
            let is_numbered = ordered && (!branches.is_empty() || spec[operands[2]].op == Op::If);
            let prefix = if is_numbered { format!("{}. {prefix}", branches.len() + 1) } else { prefix.to_owned() };
            branches.push(self.add_branch(&prefix, Some(operands[0]), operands[1]));
            rest = operands[2];
        }
        if spec[rest].op != Op::Gap {
            branches.push(self.add_branch("else", None, rest));
        }
        PendingVertex::new(VertexKind::Choice { ordered }, node, branches)
    }

    fn add_branch(&mut self, prefix: &str, condition: Option<NodeId>, value: NodeId) -> Edge {
        let spec = self.graph.spec;
        let condition = condition.map(|condition| Edge { kind: EdgeKind::Condition, ..self.build_edge(condition) });
        let mut pending = if spec[value].op.is_conditional() {
            let mut nested = PendingVertex::new(VertexKind::Branch, value, vec![self.build_edge(value)]);
            nested.vertex.text.push('…');
            nested
        } else {
            self.build_text_vertex(VertexKind::Branch, value)
        };
        pending.vertex.text = format!("{prefix} {}", pending.vertex.text);
        pending.operands.splice(0..0, condition);
        Edge { from: self.add_vertex(pending), negated: false, kind: EdgeKind::Operand }
    }

    /// Builds a vertex labelled with the text of `node`. The names and conditions in that text are its operands.
    fn build_text_vertex(&mut self, form: VertexKind, node: NodeId) -> PendingVertex {
        let (spec, mut result) = (self.graph.spec, PendingVertex::new(form, node, Vec::new()));
        result.vertex.text = spec.format_truncated(&node.into());
        let mut pending = if form == VertexKind::Comparison { spec[node].operands.to_vec() } else { vec![node] };
        pending.reverse();
        while let Some(descendant) = pending.pop() {
            match spec[descendant].op {
                // A comparison of variables is a cause, so it has no operand vertices.
                Op::Variable(variable) if form == VertexKind::Comparison && !spec[descendant].ty.is_bool() => {
                    result.vertex.reads.push(variable)
                }
                _ if self.has_own_vertex(descendant) => result.operands.push(self.build_edge(descendant)),
                Op::Variable(variable) => result.vertex.reads.push(variable),
                Op::Ref(constant) => result.vertex.constants.push(constant),
                _ => pending.extend(spec[descendant].operands.iter().rev()),
            }
        }
        result.operands = deduplicate_edges(result.operands);
        result.vertex.reads.sort_unstable();
        result.vertex.reads.dedup();
        result
    }

    /// Whether the subexpression `node` of a formula is drawn as a separate vertex.
    fn has_own_vertex(&self, node: NodeId) -> bool {
        let spec = self.graph.spec;
        match spec[node].op {
            Op::Ref(definition) => self.definitions.contains_key(&definition),
            Op::Variable(variable) => spec[node].ty.is_bool() || spec[variable].role != spec::Role::Input,
            Op::Literal(_) | Op::Gap => false,
            _ => spec[node].ty.is_bool(),
        }
    }
}

/// Removes repeated operands, whose edges would overlap exactly.
fn deduplicate_edges(mut operands: Vec<Edge>) -> Vec<Edge> {
    let mut visited = FxHashSet::default();
    operands.retain(|edge| visited.insert((edge.from, edge.negated)));
    operands
}

/// Returns `(e, rest)` if `node` is `not e and rest`, desugared from `e masks …`. Only a desugared `not` has the same
/// span start as its operand.
fn match_mask(spec: &Spec, node: NodeId) -> Option<(NodeId, NodeId)> {
    let (Op::And, &[guard, rest]) = (&spec[node].op, &spec[node].operands[..]) else { return None };
    let (Op::Not, &[masking]) = (&spec[guard].op, &spec[guard].operands[..]) else { return None };
    let is_desugared = matches!(spec[masking].op, Op::Ref(_)) && spec[guard].span.start == spec[masking].span.start;
    is_desugared.then_some((masking, rest))
}
