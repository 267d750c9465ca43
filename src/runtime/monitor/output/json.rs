//! Serializes the monitor's results as JSON.

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::text;
use crate::lang::automaton::TransitionSystem;
use crate::lang::spec::Spec;
use crate::lang::spec::safety::Requirement;
use crate::runtime::monitor::checker::{Run, RunChecker};
use crate::runtime::monitor::model_checking::SystemCheck;
use crate::runtime::monitor::system_analysis::SystemAnalysis;
use crate::runtime::monitor::verdict::{Event, Statistics, Violation, ViolationCause};

#[derive(Serialize)]
pub struct RunEntry<'e> {
    file: &'e str,
    line: u64,
    name: Option<&'e str>,
    verdict: &'static str,
    steps: u64,
    actions: Option<Vec<&'e str>>,
    breaches: Vec<Json>,
}

pub fn serialize_run<'e>(checker: &'e RunChecker<'_>, file: &'e str, run: &'e Run) -> RunEntry<'e> {
    RunEntry {
        file,
        line: run.line,
        name: run.name.as_deref(),
        verdict: run.verdict.get_name(),
        steps: run.count_steps(),
        actions: run
            .iter_actions()
            .map(|actions| actions.map(|action| checker.spec.safety.get_action_name(action)).collect()),
        breaches: run.violations.iter().map(|violation| serialize_violation(checker, run, violation)).collect(),
    }
}

fn serialize_violation(checker: &RunChecker<'_>, run: &Run, violation: &Violation) -> Json {
    let serialize_event = |event: Event| json!({"step": event.step, "action": checker.spec.safety.get_action_name(event.action), "line": event.line});
    let (kind, trigger, violating_event) = match violation.cause {
        ViolationCause::Violated { trigger, event: violating_event } => {
            ("broken", trigger.map(serialize_event), violating_event.map(serialize_event))
        }
        ViolationCause::Unfulfilled { trigger } => ("open", trigger.map(serialize_event), None),
        ViolationCause::Implausible { line, .. } => ("implausible", None, Some(json!({"line": line}))),
        ViolationCause::NoPath { event: violating_event, .. } => {
            ("no_path", None, violating_event.map(serialize_event))
        }
    };
    let requirement = violation.requirement.map(|index| &checker.statistics.requirements[index]);
    json!({
        "requirement": requirement.map(|requirement| &requirement.name),
        "ids": requirement.map_or(&[][..], |requirement| &requirement.label.requirements),
        "kind": kind,
        "verdict": violation.cause.get_verdict(checker.is_partial).get_name(),
        "triggered_by": trigger,
        "broken_by": violating_event,
        "message": text::describe_cause(checker, run, &violation.cause),
    })
}

pub fn serialize_totals(spec: &Spec, analysis: &SystemAnalysis, statistics: &Statistics) -> [(&'static str, Json); 3] {
    let requirements = statistics.requirements.iter().map(|counts| {
        json!({
            "name": counts.name,
            "description": counts.label.description,
            "ids": counts.label.requirements,
            "line": counts.line,
            "exercised": counts.triggered > 0,
            "triggered": counts.triggered, "rejected": counts.rejected, "inconclusive": counts.inconclusive,
        })
    });
    let summary = json!({
        "runs": statistics.count_runs(), "actions": statistics.action_count,
        "accepted": statistics.accepted, "rejected": statistics.rejected, "inconclusive": statistics.inconclusive,
    });
    [("requirements", requirements.collect()), ("summary", summary), ("system", serialize_system(spec, analysis))]
}

fn serialize_system(spec: &Spec, analysis: &SystemAnalysis) -> Json {
    let safety = &spec.safety;
    let mut entry = match analysis {
        SystemAnalysis::StateLimitExceeded(limit) => json!({"kind": "too_large", "max_states": limit}),
        SystemAnalysis::Synthesized(synthesis) => {
            let contradiction = synthesis.contradiction.as_ref().map(|contradiction| {
                let names = contradiction.requirements.iter().map(|&index| safety.requirements[index].name.as_str());
                let run = contradiction.run.iter().map(|&action| safety.get_action_name(action));
                json!({
                    "run": Json::from_iter(run),
                    "requirements": Json::from_iter(names),
                    "message": contradiction.format_message(spec),
                })
            });
            json!({"kind": "minimal", "contradiction": contradiction})
        }
        SystemAnalysis::UserSupplied { system, checks, flaws } => {
            let checks = safety
                .requirements
                .iter()
                .zip(checks)
                .map(|(requirement, result)| serialize_check(spec, system, requirement, result));
            let flaws = flaws.iter().map(|flaw| system.format_violation(flaw));
            json!({"kind": "given", "checks": Json::from_iter(checks), "integrity": Json::from_iter(flaws)})
        }
    };
    if let Some(system) = analysis.get_system() {
        (entry["states"], entry["transitions"]) = (system.count_states().into(), system.transitions.len().into());
    }
    entry
}

fn serialize_check(spec: &Spec, system: &TransitionSystem, requirement: &Requirement, check: &SystemCheck) -> Json {
    let counterexample = check.counterexample.as_ref().map(|counterexample| {
        let path = counterexample.path.iter().map(|transition| {
            json!({
                "from": transition.from,
                "action": spec.safety.get_action_name(transition.action),
                "to": transition.to,
            })
        });
        json!({
            "path": Json::from_iter(path),
            "loop_start": counterexample.loop_start,
            "message": counterexample.describe_path(spec, system),
        })
    });
    json!({
        "name": requirement.name, "ids": requirement.label.requirements,
        "holds": counterexample.is_none(), "exercised": check.is_triggered, "counterexample": counterexample,
    })
}
