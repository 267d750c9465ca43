//! Finds `safety` requirements that contradict each other, or that the spec's own behaviour violates.

use super::finding::{Finding, Kind};
use super::monitor::{SafetyMonitor, StepRules};
use super::solve::{RemainingSolutions, find_solutions};
use crate::lang::automaton::{MAX_STATES, find_contradictions};
use crate::lang::spec::Spec;
use crate::smt::solver::ResourceLimits;

/// Violations are checked only if `is_well_defined`: the spec has no fatal defect, so each input has a unique result.
pub(super) fn check_requirements(spec: &Spec, is_well_defined: bool, budget: &ResourceLimits) -> Vec<Finding> {
    if spec.safety.requirements.is_empty() {
        return Vec::new();
    }
    let _stage = tracing::info_span!("safety").entered();
    let max_states = (MAX_STATES as f64 * budget.factor()).ceil() as usize;
    let (mut findings, mut is_contradictory) = (Vec::new(), vec![false; spec.safety.requirements.len()]);
    for outcome in find_contradictions(&spec.safety, max_states) {
        findings.push(match outcome {
            Ok(contradiction) => {
                contradiction.requirements.iter().for_each(|&index| is_contradictory[index] = true);
                build_finding(
                    spec,
                    Kind::ContradictorySafety,
                    contradiction.format_message(spec),
                    &contradiction.requirements,
                )
            }
            Err(group) => {
                let message = "could not decide whether the `safety` requirements contradict each other".to_owned();
                let reason = format!("the automaton of {} of them has more than {max_states} states", group.len());
                let finding = build_finding(spec, Kind::ContradictorySafety, message, &group[..1]);
                Finding { undecided: Some(reason), ..finding }
            }
        });
    }
    if is_well_defined {
        let rules = StepRules::new(spec);
        let indexes = (0..is_contradictory.len()).filter(|&index| !is_contradictory[index]);
        findings.extend(indexes.filter_map(|index| find_violation(spec, &rules, index, budget)));
    }
    findings
}

fn build_finding(spec: &Spec, kind: Kind, message: String, indexes: &[usize]) -> Finding {
    let requirements = || indexes.iter().map(|&index| &spec.safety.requirements[index]);
    Finding {
        labels: requirements().map(|requirement| (requirement.span, String::new())).collect(),
        requirements: requirements().flat_map(|requirement| requirement.label.requirements.iter().cloned()).collect(),
        ..Finding::new(kind, message, None, None)
    }
}

/// Searches for a valid input sequence whose results map to a run that violates the requirement at `index`.
fn find_violation(spec: &Spec, rules: &StepRules<'_>, index: usize, budget: &ResourceLimits) -> Option<Finding> {
    let rule_spans = rules.list_behaviour_rules(index);
    if rule_spans.is_empty() {
        return None;
    }
    let name = &spec.safety.requirements[index].name;
    let make_undecided = |reason: String| {
        let message = format!("could not decide whether the spec meets `safety {name}`");
        Some(Finding { undecided: Some(reason), ..build_finding(spec, Kind::ViolatedSafety, message, &[index]) })
    };
    let monitor = match SafetyMonitor::new(rules, index) {
        Ok(monitor) => monitor?,
        Err(reason) => return make_undecided(reason),
    };
    let result = match find_solutions(&monitor.spec, monitor.violation, 1, budget) {
        Ok(result) => result,
        Err(error) => return make_undecided(error.to_string().lines().next().unwrap_or_default().to_owned()),
    };
    let witnesses = match result.remainder {
        RemainingSolutions::None(_) => return None,
        RemainingSolutions::Undecided(reason) => return make_undecided(reason),
        RemainingSolutions::NotSearched | RemainingSolutions::NoDecimal => {
            result.solutions.into_iter().map(|solution| monitor.project_witness(spec, solution))
        }
    };
    let mut finding = build_finding(spec, Kind::ViolatedSafety, format!("the spec violates `safety {name}`"), &[index]);
    finding.witnesses.extend(witnesses);
    finding.labels.extend(rule_spans.into_iter().map(|span| (span, "by this rule".to_owned())));
    Some(finding.with_help("a program that follows the spec would be rejected; change the spec or the requirement"))
}
