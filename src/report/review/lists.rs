//! Serializes faults, findings, constraints and pairs for the page's script.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use super::evidence::Evidence;
use super::raw_json::to_raw_json;
use super::traceability::Traceability;
use crate::analysis::Finding;
use crate::base::source::Span;
use crate::engine::strategy::{IndependencePair, NoPairReason, format_decision_name};
use crate::lang::spec::{DefinitionId, NodeId, Spec};
use crate::testgen::coverage::{Counts, CoverageStatus};

/// Maximum number of characters shown on each side of a span, and of the span itself.
const MAX_CONTEXT_LENGTH: usize = 40;
const MAX_MARKED_LENGTH: usize = 120;

fn find_owner_index(spec: &Spec, node: NodeId) -> Option<usize> {
    spec.find_enclosing_definition(node).map(DefinitionId::index)
}

/// Returns the name of `status`, and the index of the detecting test or the reason that the goal is undecided.
fn serialize_status(status: &CoverageStatus) -> (&'static str, Json) {
    match status {
        CoverageStatus::Met(step_indexes) => ("detected", step_indexes[0].test.into()),
        CoverageStatus::Missed(_) => ("missed", Json::Null),
        CoverageStatus::Impossible(_) => ("equivalent", Json::Null),
        CoverageStatus::NoDecimal => ("no decimal test", Json::Null),
        CoverageStatus::NoFloat => ("no float test", Json::Null),
        CoverageStatus::Undecided(reason) => ("undecided", reason.as_str().into()),
    }
}

pub fn serialize_classes(evidence: &Evidence<'_>) -> Json {
    let classes = Counts::count_by_class(&evidence.faults).into_iter().map(|(class, counts)| {
        json!({
            "name": class.name(),
            "detected": counts.met,
            "equivalent": counts.impossible,
            "missed": counts.missed,
            "no_decimal_test": counts.no_decimal,
            "no_float_test": counts.no_float,
            "undecided": counts.undecided,
        })
    });
    classes.collect()
}

/// Groups the faults by node, so that the original text of each node is serialized once.
pub fn serialize_faults(evidence: &Evidence<'_>) -> Vec<Box<RawValue>> {
    let spec = evidence.spec;
    let groups = evidence.faults.par_chunk_by(|a, b| a.node == b.node).map(|goals| {
        let node = goals[0].node;
        let mutations = goals.iter().filter_map(|goal| {
            let (fault, (status_name, detail)) = (goal.get_fault()?, serialize_status(&goal.status));
            let mutant_text = match fault.describe_scope(spec) {
                None => spec.format_outline(node, &fault.build_replacement(spec)),
                Some(_) if fault.get_origin().node != node => fault.describe(spec).replace('`', ""),
                Some(scope) => {
                    let replacement = spec.format_outline(node, &fault.get_origin().build_replacement(spec));
                    format!("{replacement}, only {}", scope.replace('`', ""))
                }
            };
            Some(Json::Array(vec![fault.class.name().into(), mutant_text.into(), status_name.into(), detail]))
        });
        let (line, original_text) = (spec.sources.get_line(spec[node].span), spec.format_outline(node, &node.into()));
        let mut group = json!({"definition": find_owner_index(spec, node), "line": line, "written": original_text});
        group["changes"] = mutations.collect();
        to_raw_json(&group)
    });
    groups.collect()
}

/// Serializes the first line of `span`, with the text before and after it.
fn serialize_span(spec: &Spec, span: Span, label: &str) -> Json {
    let (before, rest) = spec.sources.get_main_file().text().split_at(span.start as usize);
    let is_in_line = |character: &char| !matches!(character, '\n' | '\r');
    let truncate_line = |characters: &mut dyn Iterator<Item = char>, max_length: usize| {
        let mut line: Vec<char> = characters.take_while(is_in_line).take(max_length + 1).collect();
        line.get_mut(max_length).into_iter().for_each(|last| *last = '…');
        line
    };
    let before: String = truncate_line(&mut before.chars().rev(), MAX_CONTEXT_LENGTH).into_iter().rev().collect();
    let (span_text, after) = rest.split_at(span.to_range().len());
    let marked: String = truncate_line(&mut span_text.chars(), MAX_MARKED_LENGTH).into_iter().collect();
    let after: String = if marked == span_text {
        truncate_line(&mut after.chars(), MAX_CONTEXT_LENGTH).into_iter().collect()
    } else {
        " …".into()
    };
    json!({"line": spec.sources.get_line(span), "before": before, "marked": marked, "after": after, "label": label})
}

pub fn serialize_findings(evidence: &Evidence<'_>) -> Json {
    let spec = evidence.spec;
    let findings = evidence.findings.iter().map(|finding| {
        // The page renders the requirement IDs as buttons, so the diagnostic's note about them is omitted.
        let diagnostic = Finding { requirements: Vec::new(), ..finding.clone() }.to_diagnostic(spec);
        let notes = diagnostic.notes.into_iter().chain(diagnostic.help);
        json!({
            "level": finding.level().name(),
            "message": finding.message,
            "definition": finding.node.and_then(|node| find_owner_index(spec, node)),
            "requirements": finding.requirements,
            "evidence": notes.collect::<Json>(),
            "places": diagnostic.labels.iter().map(|(span, label)| serialize_span(spec, *span, label)).collect::<Json>(),
        })
    });
    findings.collect()
}

/// Returns the infeasible constraints, and the remaining uncovered constraints.
pub fn serialize_constraints(evidence: &Evidence<'_>, traceability: &Traceability<'_>) -> (Json, Json) {
    let (spec, mut infeasible, mut unmet) = (evidence.spec, Vec::new(), Vec::new());
    for constraint in
        evidence.constraints.iter().filter(|constraint| !matches!(constraint.status, CoverageStatus::Met(_)))
    {
        let definition = find_owner_index(spec, constraint.decision);
        let mut entry = json!({
            "purpose": constraint.purpose,
            "definition": definition,
            "line": spec.sources.get_line(spec[constraint.decision].span),
            "requirements": definition.map_or(&[][..], |definition| &traceability.ids_by_definition[definition]),
        });
        if let CoverageStatus::Impossible(_) = constraint.status {
            let parts = constraint
                .conflict
                .iter()
                .map(|(text, span)| json!({"text": text, "place": serialize_span(spec, *span, "")}));
            entry["conflict"] = parts.collect();
            infeasible.push(entry);
        } else {
            let (status_name, reason) = serialize_status(&constraint.status);
            (entry["fate"], entry["reason"]) = (status_name.into(), reason);
            unmet.push(entry);
        }
    }
    (infeasible.into(), unmet.into())
}

pub fn serialize_pairs(evidence: &Evidence<'_>) -> Json {
    let (spec, Some([unique, masking])) = (evidence.spec, &evidence.pairs) else { return Json::Null };
    let serialize_pair = |entry: &IndependencePair| match &entry.pair {
        Ok(step_indexes) => json!({"steps": step_indexes.map(|step_index| [step_index.test, step_index.step])}),
        Err(NoPairReason::Missing) => json!({"reason": "none among these tests"}),
        Err(reason) => json!({"reason": reason.to_string()}),
    };
    let mut names = FxHashMap::default();
    let pairs = unique.iter().zip(masking).map(|(unique, masking)| {
        json!({
            "decision": names.entry(unique.decision).or_insert_with(|| format_decision_name(spec, unique.decision)),
            "definition": find_owner_index(spec, unique.decision),
            "cause": spec.format_truncated(&unique.cause.into()),
            "unique": serialize_pair(unique),
            "masking": serialize_pair(masking),
        })
    });
    pairs.collect()
}
