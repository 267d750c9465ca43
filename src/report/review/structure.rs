//! Serializes the spec and its graph for the page's script.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::lang::spec::{AssumptionKind, Definition, DefinitionId, DefinitionKind, NodeId, Op, Role, Spec};
use crate::report::graph::{Edge, EdgeKind, Graph, VertexKind};

pub fn serialize_graph(graph: &Graph<'_>) -> Json {
    let spec = graph.spec;
    let variables = spec.variables.iter().filter(|variable| variable.role != Role::Observed).map(|variable| {
        json!({
            "name": variable.name,
            "unit": variable.ty.unit,
            "state": variable.role != Role::Input,
            "truth": variable.ty.is_bool(),
        })
    });
    let constraints = graph.constraints.iter().map(|constraint| {
        json!({
            "letter": constraint.letter,
            "meaning": constraint.description,
            "members": serialize_edges(&constraint.members),
        })
    });
    let symbols = [VertexKind::And, VertexKind::Or, VertexKind::Xor, VertexKind::Choice { ordered: true }]
        .map(VertexKind::get_symbol);
    json!({
        "source": spec.sources.get_main_file().text(),
        "sequences": spec.has_state(),
        "variables": variables.collect::<Json>(),
        "definitions": serialize_definitions(spec),
        "assumptions": serialize_assumptions(spec),
        "vertices": serialize_vertices(graph),
        "roots": graph.roots.iter().map(|root| root.index()).collect::<Json>(),
        "restrictions": constraints.collect::<Json>(),
        "signs": symbols,
    })
}

/// Serializes each edge as `[source index, is negated, is mask]`.
fn serialize_edges(edges: &[Edge]) -> Json {
    edges.iter().map(|edge| json!([edge.from.index(), edge.negated, edge.kind == EdgeKind::Mask])).collect()
}

fn serialize_vertices(graph: &Graph<'_>) -> Json {
    let vertices = graph.iter_ids().map(|id| {
        let (vertex, node) = (&graph[id], graph.build_node(id));
        json!({
            "kind": node.kind,
            "symbol": node.symbol,
            "lines": node.lines,
            "name": graph.get_name(id),
            "definition": vertex.definition.map(DefinitionId::index),
            "variable": if let VertexKind::Variable(variable) = vertex.kind { Some(variable.index()) } else { None },
            "reads": vertex.reads.iter().map(|variable| variable.index()).collect::<Json>(),
            "edges": serialize_edges(graph.get_operands(id)),
            "firstEdge": vertex.edges.start,
        })
    });
    vertices.collect()
}

/// Yields the indexes of the definitions that `definition` references, and of the initial values of the state variables
/// that it reads.
pub fn iter_used_definitions<'s>(spec: &'s Spec, definition: &Definition) -> impl Iterator<Item = usize> + use<'s> {
    definition.list_nodes().filter_map(|node| match spec[node].op {
        Op::Ref(used) => Some(used.index()),
        Op::Variable(variable) => match spec[variable].role {
            Role::State { initial, .. } => Some(initial.index()),
            _ => None,
        },
        _ => None,
    })
}

fn serialize_definitions(spec: &Spec) -> Json {
    let constants = spec.evaluate(Vec::new());
    let definitions = spec.definitions.iter().enumerate().map(|(index, definition)| {
        let prefix = if definition.kind == DefinitionKind::Initial { "initial " } else { "" };
        json!({
            "name": format!("{prefix}{}", spec.format_reference(DefinitionId::new(index))),
            "uses": iter_used_definitions(spec, definition).collect::<BTreeSet<usize>>(),
            "value": (definition.kind == DefinitionKind::Const).then(|| spec.show(&constants[definition.root])),
        })
    });
    definitions.collect()
}

/// Serializes all assumptions except ranges, each with the variables and definitions that it references.
fn serialize_assumptions(spec: &Spec) -> Json {
    let explicit = spec.assumptions.iter().filter(|assumption| !matches!(assumption.kind, AssumptionKind::Range(_)));
    let assumptions = explicit.map(|assumption| {
        let (mut variables, mut definitions) = (BTreeSet::new(), BTreeSet::new());
        for node in (assumption.first.index()..=assumption.root.index()).map(NodeId::new) {
            match spec[node].op {
                Op::Variable(variable) => _ = variables.insert(variable.index()),
                Op::Ref(definition) => _ = definitions.insert(definition.index()),
                _ => {}
            }
        }
        let text = match assumption.kind {
            AssumptionKind::Assume => spec.format_truncated(&assumption.root.into()),
            _ => spec.sources.get_slice(assumption.span).to_owned(),
        };
        let description = &assumption.label.description;
        json!({"text": text, "description": description, "variables": variables, "definitions": definitions})
    });
    assumptions.collect()
}
