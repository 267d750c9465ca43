//! Formats the monitor's results as text.

use std::fmt::Write as _;
use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::base::source::{format_count, truncate_text};
use crate::lang::automaton::{IntegrityViolation, TransitionSystem, format_title};
use crate::lang::spec::Spec;
use crate::lang::spec::safety::ActionId;
use crate::runtime::monitor::checker::{Run, RunChecker};
use crate::runtime::monitor::model_checking::Counterexample;
use crate::runtime::monitor::system_analysis::SystemAnalysis;
use crate::runtime::monitor::verdict::{Event, Statistics, Violation, ViolationCause};

const MAX_SHOWN_ACTIONS: usize = 30;
const MAX_SHOWN_FLAWS: usize = 20;

fn join_actions(spec: &Spec, actions: &[ActionId], separator: &str) -> String {
    actions.iter().map(|&action| spec.safety.get_action_name(action)).collect::<Vec<_>>().join(separator)
}

/// Avoids `format!` on the common path, because a log may contain millions of runs.
pub fn write_run(out: &mut Vec<u8>, checker: &RunChecker<'_>, file: &str, run: &Run) -> io::Result<()> {
    out.write_all(file.as_bytes())?;
    out.push(b':');
    serde_json::to_writer(&mut *out, &run.line)?;
    out.write_all(b": ")?;
    out.write_all(run.verdict.get_name().as_bytes())?;
    if let Some(name) = &run.name {
        write!(out, " {}", truncate_text(name))?;
    }
    match run.iter_actions().filter(|actions| actions.len() <= MAX_SHOWN_ACTIONS) {
        Some(actions) => {
            for (index, action) in actions.enumerate() {
                out.write_all(if index == 0 { b": " } else { b" " })?;
                out.write_all(checker.spec.safety.get_action_name(action).as_bytes())?;
            }
        }
        None => write!(out, ": {} steps", run.count_steps())?,
    }
    out.write_all(b"\n")?;
    run.violations.iter().try_for_each(|violation| writeln!(out, "  {}", describe_violation(checker, run, violation)))
}

/// Formats the title of the violated requirement, followed by the cause.
pub fn describe_violation(checker: &RunChecker<'_>, run: &Run, violation: &Violation) -> String {
    let cause_text = describe_cause(checker, run, &violation.cause);
    let Some(requirement) = violation.requirement.map(|index| &checker.statistics.requirements[index]) else {
        return cause_text;
    };
    let description = requirement.label.description.as_ref().map_or(String::new(), |text| format!(" \"{text}\""));
    format!("{}{description}: {cause_text}", format_title(&requirement.name, &requirement.label))
}

pub fn describe_cause(checker: &RunChecker<'_>, run: &Run, cause: &ViolationCause) -> String {
    let format_event = |event: &Event| {
        let line = if event.line == run.line { String::new() } else { format!(", line {}", event.line) };
        format!("step {} ({}{line})", event.step, checker.spec.safety.get_action_name(event.action))
    };
    let format_trigger = |trigger: &Option<Event>| match trigger {
        Some(event) => format!("triggered by {}", format_event(event)),
        None => "in force from the start".to_owned(),
    };
    match cause {
        ViolationCause::Violated { event: None, .. } => "false on every run".to_owned(),
        ViolationCause::Violated { trigger, event: Some(violating_event) } => {
            format!("{}, broken by {}", format_trigger(trigger), format_event(violating_event))
        }
        ViolationCause::Unfulfilled { trigger } if checker.is_partial => {
            format!("{}, still open where the log ends", format_trigger(trigger))
        }
        ViolationCause::Unfulfilled { trigger } => {
            format!(
                "{}, not met when the run ends after {}",
                format_trigger(trigger),
                format_count(run.count_steps(), "step")
            )
        }
        ViolationCause::Implausible { line, reason, .. } if *line == run.line => reason.clone(),
        ViolationCause::Implausible { line, reason, .. } => format!("line {line}: {reason}"),
        ViolationCause::NoPath { event: violating_event, enabled_actions: allowed } => {
            let cause_text =
                violating_event.as_ref().map_or("the run ends in no final state".to_owned(), |violating_event| {
                    format!("no path has {}", format_event(violating_event))
                });
            let allowed =
                if allowed.is_empty() { "nothing".to_owned() } else { join_actions(checker.spec, allowed, " | ") };
            format!("{cause_text}; the system goes on with {allowed}")
        }
    }
}

impl Counterexample {
    pub fn describe_path(&self, spec: &Spec, system: &TransitionSystem) -> String {
        let mut text = system.initial.to_string();
        for transition in &self.path {
            _ = write!(text, " -{}-> {}", spec.safety.get_action_name(transition.action), transition.to);
        }
        if let Some(start) = self.loop_start {
            _ = write!(text, ", and so round from state {} for ever", self.path[start].from);
        }
        let (formula, value, state) = self.failing_subformula;
        let source_text = spec.sources.get_slice(spec.safety.formulas[formula.index()].1);
        format!("{text}; in state {state}, `{}` is {value}", truncate_text(source_text))
    }
}

impl SystemAnalysis {
    pub fn to_text(&self, spec: &Spec) -> String {
        let format_size = |system: &TransitionSystem| {
            let (states, transitions) = (system.count_states(), system.transitions.len());
            format!("{} and {}", format_count(states, "state"), format_count(transitions, "transition"))
        };
        let mut lines = Vec::new();
        match self {
            SystemAnalysis::Synthesized(_) if spec.safety.requirements.is_empty() => {}
            SystemAnalysis::Synthesized(synthesis) => {
                lines.push(format!("The minimal transition system has {}.", format_size(&synthesis.system)));
                lines.extend(
                    synthesis
                        .contradiction
                        .iter()
                        .map(|contradiction| format!("Contradiction: {}.", contradiction.format_message(spec))),
                );
            }
            SystemAnalysis::StateLimitExceeded(limit) => lines.push(format!(
                "The transition system takes more than {limit} states to find (`--max-states`). Requirements are \
                 checked one by one, and not for contradictions."
            )),
            SystemAnalysis::UserSupplied { system, checks, flaws } => {
                lines.push(format!("The given transition system has {}.", format_size(system)));
                for (requirement, check) in spec.safety.requirements.iter().zip(checks) {
                    let outcome = match &check.counterexample {
                        Some(counterexample) => format!("fails: {}", counterexample.describe_path(spec, system)),
                        None if check.is_triggered => "holds".to_owned(),
                        None => "holds, but is not exercised: no path triggers it".to_owned(),
                    };
                    lines.push(format!("{} {outcome}", format_title(&requirement.name, &requirement.label)));
                }
                lines.extend(
                    flaws
                        .iter()
                        .take(MAX_SHOWN_FLAWS)
                        .map(|flaw| format!("Integrity: {}", system.format_violation(flaw))),
                );
                if flaws.len() > MAX_SHOWN_FLAWS {
                    lines.push(format!("… and {} more", flaws.len() - MAX_SHOWN_FLAWS));
                }
                if flaws.iter().any(|flaw| {
                    matches!(flaw, IntegrityViolation::EntersInitial(_) | IntegrityViolation::LeavesFinal(_))
                }) {
                    lines.push("For a system that is meant to start over, give `--cyclic`.".to_owned());
                }
            }
        }
        lines.into_iter().map(|line| line + "\n").collect()
    }
}

impl Statistics {
    /// Formats, for each requirement, the numbers of triggering, rejected and inconclusive runs.
    pub fn format_table(&self) -> String {
        let titles: Vec<String> =
            self.requirements.iter().map(|counts| format_title(&counts.name, &counts.label)).collect();
        let Some(width) = titles.iter().map(|title| title.width().max("requirement".len())).max() else {
            return String::new();
        };
        let mut table = format!("{:width$}  triggered   rejected  inconclusive\n", "requirement");
        for (title, counts) in titles.iter().zip(&self.requirements) {
            let padding = " ".repeat(width - title.width());
            _ = match (counts.triggered, counts.rejected, counts.inconclusive) {
                (0, ..) => writeln!(table, "{title}{padding}  not exercised"),
                (triggered, rejected, inconclusive) => {
                    writeln!(table, "{title}{padding} {triggered:>10} {rejected:>10} {inconclusive:>13}")
                }
            };
        }
        table
    }

    pub fn format_summary(&self) -> String {
        let (runs, actions) = (format_count(self.count_runs(), "run"), format_count(self.action_count, "action"));
        let mut summary = format!("{runs}, {actions}: {} accepted, {} rejected", self.accepted, self.rejected);
        if self.inconclusive > 0 {
            _ = write!(summary, ", {} inconclusive", self.inconclusive);
        }
        match self.requirements.iter().filter(|requirement| requirement.triggered == 0).count() {
            0 => summary,
            unexercised_count => format!("{summary}; {} not exercised", format_count(unexercised_count, "requirement")),
        }
    }
}
