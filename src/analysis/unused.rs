//! Finds the inputs and definitions on which nothing depends.

use rustc_hash::FxHashSet;

use super::finding::{Finding, Kind};
use crate::base::source::{FileId, Span};
use crate::lang::spec::{self, AssumptionKind, Op, Role, Spec};
use crate::lang::syntax::Tokens;

pub(super) fn find_unused_names(spec: &Spec) -> Vec<Finding> {
    let ranges = spec.assumptions.iter().filter(|assumption| matches!(assumption.kind, AssumptionKind::Range(_)));
    let ranges: FxHashSet<_> = ranges.map(|range| range.root).collect();
    let list_roots = || spec.list_evaluated_roots().filter(|root| !ranges.contains(root));
    let list_definitions =
        || spec.definitions.iter().filter(|definition| definition.kind != spec::DefinitionKind::Initial);
    let mut is_used = spec.find_fanin_cone(list_roots());
    if list_definitions().any(|definition| !is_used[definition.root.index()]) {
        let referenced_names = find_names_without_nodes(spec);
        let referenced_definitions = spec.definitions.iter().filter(|definition| {
            definition.kind == spec::DefinitionKind::Initial || referenced_names.contains(&*definition.name)
        });
        let range_nodes = spec
            .assumptions
            .iter()
            .flat_map(|assumption| &spec.nodes[assumption.first.index()..=assumption.root.index()]);
        let range_nodes = range_nodes.filter(|node| matches!(node.op, Op::Ref(_))).map(|node| node.operands[0]);
        is_used = spec.find_fanin_cone(
            list_roots().chain(range_nodes).chain(referenced_definitions.map(|definition| definition.root)),
        );
    }
    let mapped_fields: FxHashSet<&String> = spec.safety.rules.iter().flat_map(|rule| &rule.fields).collect();
    let mut is_read: Vec<bool> = spec.variables.iter().map(|variable| mapped_fields.contains(&variable.name)).collect();
    for node in spec.list_node_ids().filter(|node| is_used[node.index()]) {
        if let Op::Variable(variable) = spec[node].op {
            is_read[variable.index()] = true;
        }
    }
    let build_finding =
        |name: &str, node, span| Finding::new(Kind::Unused, format!("nothing depends on `{name}`"), node, Some(span));
    let variables = spec
        .variables
        .iter()
        .zip(is_read)
        .filter(|(variable, is_read)| !is_read && !matches!(variable.role, Role::State { .. }));
    let variables = variables.map(|(variable, _)| Finding {
        requirements: variable.label.requirements.clone(),
        ..build_finding(&variable.name, None, variable.span)
    });
    let definitions = list_definitions().filter(|definition| !is_used[definition.root.index()]);
    variables
        .chain(definitions.map(|definition| build_finding(&definition.name, Some(definition.root), definition.span)))
        .collect()
}

/// Returns the names used in types, tolerances and `map` rules. These uses have no node, so they are found as the
/// identifier tokens outside every reference and definition name.
fn find_names_without_nodes(spec: &Spec) -> FxHashSet<&str> {
    let reference_spans = spec.nodes.iter().filter(|node| matches!(node.op, Op::Ref(_))).map(|node| node.span);
    let mut known_spans: Vec<Span> =
        reference_spans.chain(spec.definitions.iter().map(|definition| definition.span)).collect();
    known_spans.sort_unstable();
    let is_known = |token: Span| {
        let end_index = known_spans.partition_point(|span| span.start <= token.start);
        end_index > 0 && known_spans[end_index - 1].end >= token.end
    };
    Tokens::new(spec.sources.get_main_file().text(), FileId::MAIN)
        .list_words()
        .filter(|(_, span)| !is_known(*span))
        .map(|(token, _)| token)
        .collect()
}
