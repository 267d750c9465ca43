//! Bidirectional traceability between requirement IDs and tests.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::evidence::Evidence;
use super::structure::iter_used_definitions;
use crate::base::source::Span;
use crate::lang::spec::{DefinitionKind, Label, NodeId, Op, Spec};
use crate::report::graph::Graph;
use crate::testgen::coverage::{Counts, CoverageStatus, Goal};

pub struct Traceability<'s> {
    /// In source order.
    pub requirements: Vec<Requirement<'s>>,
    /// Indexed by definition: the requirement IDs that it implements.
    pub ids_by_definition: Vec<Vec<&'s str>>,
    /// Indexed by test: the definitions in which it is the first test to detect a fault or cover a constraint.
    pub credited_definitions: Vec<BTreeSet<usize>>,
    /// Indexed by test: the requirement IDs that it traces to.
    pub ids_by_test: Vec<Vec<&'s str>>,
}

#[derive(Default)]
pub struct Requirement<'s> {
    pub id: &'s str,
    statements: Vec<Statement<'s>>,
    definitions: BTreeSet<usize>,
    pub tests: BTreeSet<usize>,
    pub faults: Counts,
}

/// A spec statement that is labelled with requirement IDs.
#[derive(Clone)]
struct Statement<'s> {
    name: &'s str,
    label: &'s Label,
    span: Span,
    /// Why this kind of statement may have no test; empty if it should have one.
    untested_reason: &'static str,
}

fn list_labelled_statements(spec: &Spec) -> Vec<Statement<'_>> {
    let build_statement = |name, label, span, untested_reason| Statement { name, label, span, untested_reason };
    let variables = spec.variables.iter().map(|item| build_statement(item.name.as_str(), &item.label, item.span, ""));
    let definitions = spec.definitions.iter().map(|item| {
        let untested_reason =
            if item.kind == DefinitionKind::Plausible { "`borgen run` and `borgen oracle` check it" } else { "" };
        build_statement(&item.name, &item.label, item.span, untested_reason)
    });
    let assumption_reason = "an assumption: tests keep to it, and none checks it";
    let assumptions =
        spec.assumptions.iter().map(|item| build_statement("assume", &item.label, item.span, assumption_reason));
    let safety_reason = "`borgen oracle` checks it on recorded runs";
    let safety =
        spec.safety.requirements.iter().map(|item| build_statement(&item.name, &item.label, item.span, safety_reason));
    let statements = variables.chain(definitions).chain(assumptions).chain(safety);
    let mut labelled: Vec<Statement> = statements.filter(|item| !item.label.requirements.is_empty()).collect();
    labelled.sort_by_key(|build_statement| build_statement.span);
    labelled.dedup_by_key(|build_statement| build_statement.span);
    labelled
}

/// Returns the requirement IDs of each definition, including the IDs of the variables that it reads.
fn collect_ids_by_definition(spec: &Spec) -> Vec<Vec<&str>> {
    let mut ids_by_definition = spec.list_requirement_ids();
    for (ids, definition) in ids_by_definition.iter_mut().zip(&spec.definitions) {
        for node in definition.list_nodes() {
            if let Op::Variable(variable) = spec[node].op {
                ids.extend(spec[variable].label.requirements.iter().map(String::as_str));
            }
        }
        ids.sort_unstable();
        ids.dedup();
    }
    ids_by_definition
}

impl<'s> Traceability<'s> {
    pub fn new(evidence: &Evidence<'s>) -> Traceability<'s> {
        let (spec, mut requirements) = (evidence.spec, Vec::<Requirement>::new());
        let mut requirement_indexes: FxHashMap<&str, usize> = FxHashMap::default();
        for statement in list_labelled_statements(spec) {
            for id in &statement.label.requirements {
                let entry_index = *requirement_indexes.entry(id).or_insert_with(|| {
                    requirements.push(Requirement { id, ..Requirement::default() });
                    requirements.len() - 1
                });
                requirements[entry_index].statements.push(statement.clone());
            }
        }
        let served = collect_ids_by_definition(spec);
        for (definition, ids) in served.iter().enumerate() {
            ids.iter().for_each(|id| _ = requirements[requirement_indexes[id]].definitions.insert(definition));
        }

        let mut faults: Vec<Vec<&Goal>> = vec![Vec::new(); served.len()];
        evidence.faults.iter().for_each(|goal| {
            spec.find_enclosing_definition(goal.node)
                .into_iter()
                .for_each(|entry_index| faults[entry_index.index()].push(goal))
        });
        for requirement in &mut requirements {
            // A missed fault in a constant counts for every requirement that depends on the constant.
            let mut pending: Vec<usize> = requirement.definitions.iter().copied().collect();
            while let Some(definition) = pending.pop() {
                let used = iter_used_definitions(spec, &spec.definitions[definition]);
                let constants = used.filter(|&entry_index| {
                    matches!(spec.definitions[entry_index].kind, DefinitionKind::Const | DefinitionKind::Initial)
                });
                pending.extend(constants.filter(|&entry_index| requirement.definitions.insert(entry_index)));
            }
            requirement.faults = Counts::from_goals(
                requirement.definitions.iter().flat_map(|&entry_index| &faults[entry_index]).copied(),
            );
        }

        let credits = find_credited_definitions(evidence);
        let mut ids_by_test = Vec::new();
        for (index, (test, analysis)) in evidence.suite.tests.iter().zip(&evidence.tests).enumerate() {
            let credited_ids = credits[index].iter().flat_map(|&definition| &served[definition]).copied();
            // The listed IDs of an edited test are trusted. So are those of a stale test, so that its requirements show
            // it.
            let listed_ids = test
                .requirements
                .iter()
                .filter(|_| analysis.is_edited || !analysis.is_creditable())
                .map(String::as_str);
            let traced: BTreeSet<usize> =
                credited_ids.chain(listed_ids).filter_map(|id| requirement_indexes.get(id).copied()).collect();
            traced.iter().for_each(|&entry_index| _ = requirements[entry_index].tests.insert(index));
            ids_by_test.push(traced.iter().map(|&entry_index| requirements[entry_index].id).collect());
        }
        Traceability { requirements, ids_by_definition: served, credited_definitions: credits, ids_by_test }
    }

    pub fn to_json(&self, graph: &Graph<'_>) -> Json {
        let spec = graph.spec;
        let vertices: FxHashMap<usize, usize> =
            graph.iter_ids().filter_map(|id| Some((graph[id].definition?.index(), id.index()))).collect();
        let requirements = self.requirements.iter().map(|requirement| {
            let iter_drawn = || requirement.definitions.iter().filter(|definition| vertices.contains_key(definition));
            let is_labelled =
                |&&index: &&usize| spec.definitions[index].label.requirements.iter().any(|id| id == requirement.id);
            let any_labelled = iter_drawn().any(|index| is_labelled(&index));
            let roots = iter_drawn().filter(|index| !any_labelled || is_labelled(index)).map(|index| vertices[index]);
            let statements = requirement.statements.iter().map(|statement| {
                json!({
                    "name": statement.name,
                    "description": statement.label.description,
                    "line": spec.sources.get_line(statement.span),
                })
            });
            json!({
                "id": requirement.id,
                "places": statements.collect::<Json>(),
                "roots": roots.collect::<Json>(),
                "definitions": requirement.definitions,
                "tests": requirement.tests,
                "missed": requirement.faults.missed,
                "undecided": requirement.faults.undecided + requirement.faults.no_decimal + requirement.faults.no_float,
                "untested": requirement.statements[0].untested_reason,
            })
        });
        requirements.collect()
    }
}

fn find_credited_definitions(evidence: &Evidence<'_>) -> Vec<BTreeSet<usize>> {
    let mut credits = vec![BTreeSet::new(); evidence.tests.len()];
    let mut add_credit = |node: NodeId, status: &CoverageStatus| {
        if let (CoverageStatus::Met(step_indexes), Some(owner)) =
            (status, evidence.spec.find_enclosing_definition(node))
        {
            credits[step_indexes[0].test].insert(owner.index());
        }
    };
    evidence.faults.iter().for_each(|goal| add_credit(goal.node, &goal.status));
    evidence.constraints.iter().for_each(|constraint| add_credit(constraint.decision, &constraint.status));
    credits
}
