//! Formats a run as text: each test that did not pass, the candidate faults, and a summary.

use std::io::{self, Write};

use rustc_hash::FxHashSet;

use crate::base::source::format_count;
use crate::lang::spec::{NodeId, Op, Spec};
use crate::runtime::runner::redaction::strip_control_characters;
use crate::runtime::runner::{Diagnosis, Run, TestResult, Verdict};
use crate::suite::file::{Cell, Test};

/// Number of unsuccessful tests that are printed in detail. Each further one gets a single line.
const MAX_DETAILED_TESTS: usize = 20;
const MAX_SHOWN_CANDIDATES: usize = 5;
const MAX_STDERR_LINES: usize = 20;
/// With more inputs than this, only those in the support of the mismatched results are printed.
const MAX_UNFILTERED_INPUTS: usize = 24;
const MAX_COMMAND_LENGTH: usize = 1_000;

fn format_cells<'a>(cells: impl Iterator<Item = (&'a str, &'a Cell)>) -> String {
    cells.map(|(name, cell)| format!("{name} = {cell}")).collect::<Vec<_>>().join(", ")
}

impl Run<'_> {
    /// Writes nothing if all tests passed.
    pub fn write_text(&self, diagnosis: &Diagnosis, out: &mut dyn Write) -> io::Result<()> {
        let unsuccessful =
            self.iter_tests().filter(|(_, result)| !matches!(result.verdict, Verdict::Passed | Verdict::Skipped));
        for (index, (test, result)) in unsuccessful.enumerate() {
            if index < MAX_DETAILED_TESTS && result.verdict != Verdict::Stale {
                writeln!(out, "{}", self.format_details(test, result))?;
            } else {
                let reason = result.iter_reasons().next().unwrap_or_default();
                writeln!(
                    out,
                    "{}",
                    strip_control_characters(&format!("{}: {reason}", self.format_heading(test, result)))
                )?;
            }
        }
        out.write_all(strip_control_characters(&self.format_diagnosis(diagnosis)).as_bytes())
    }

    pub fn format_summary(&self) -> String {
        if self.results.is_empty() {
            let reason = if self.plan.excluded_ids.is_empty() { "the suite is empty" } else { "none is in this shard" };
            return format!("no test was run: {reason}");
        }
        let counts = Verdict::ALL.map(|verdict| (verdict, self.count_verdict(verdict)));
        let reported = counts.into_iter().filter(|&(verdict, count)| count > 0 || verdict == Verdict::Passed);
        let parts = reported.map(|(verdict, count)| match verdict {
            Verdict::Error => format!("{count} in error"),
            _ => format!("{count} {}", verdict.get_name()),
        });
        let qualifier = match &self.coverage_gap {
            _ if self.is_interrupted => "; the run was interrupted",
            Some(_) => "; the suite is incomplete",
            None => "",
        };
        format!("{}: {}{qualifier}", format_count(self.results.len(), "test"), parts.collect::<Vec<_>>().join(", "))
    }

    fn format_heading(&self, test: &Test, result: &TestResult) -> String {
        let mut heading = format!("{} {}", result.verdict.get_name().to_uppercase(), test.id);
        if test.steps.len() > 1 && matches!(result.verdict, Verdict::Failed | Verdict::Error) {
            heading += &format!(" at step {} of {}", result.step + 1, test.steps.len());
        }
        if !test.requirements.is_empty() {
            heading += &format!(" [{}]", test.requirements.join(", "));
        }
        heading
    }

    /// Formats the failure messages, inputs, purposes, standard error and reproduction command of `test`.
    pub(super) fn format_details(&self, test: &Test, result: &TestResult) -> String {
        let mut text = self.format_heading(test, result) + "\n";
        let mut append_field = |label: &str, lines: &mut dyn Iterator<Item = String>| {
            for (index, line) in lines.enumerate() {
                text += &format!("  {:<9}{line}\n", if index == 0 { label } else { "" });
            }
        };
        append_field("", &mut result.iter_reasons());
        if let Some(step) = test.steps.get(result.step) {
            append_field(
                "inputs",
                &mut [self.format_relevant_inputs(self.plan.iter_inputs(step).collect(), result)].into_iter(),
            );
            if result.mismatches.is_empty() {
                let expected = format_cells(self.plan.iter_results(&step.expect));
                append_field("expected", &mut Some(expected).into_iter().filter(|text| !text.is_empty()));
                let actual = result.actual.get(result.step).map(|cells| format_cells(self.plan.iter_results(cells)));
                append_field("got", &mut actual.into_iter().filter(|text| !text.is_empty()));
            }
        }
        append_field("for", &mut test.purpose.iter().cloned());
        let float_sensitive = test.double_sensitive.iter().filter(|_| result.verdict == Verdict::Failed);
        append_field(
            "note",
            &mut float_sensitive.map(|cause| format!("doubles and exact numbers disagree here about `{cause}`")),
        );
        let lines = result.stderr.trim_end().lines();
        let omitted_count = lines.clone().count().saturating_sub(MAX_STDERR_LINES);
        append_field(
            "stderr",
            &mut (omitted_count > 0).then_some("…").into_iter().chain(lines.skip(omitted_count)).map(str::to_owned),
        );
        let repro_command = result.repro_command.iter().map(|command| match command.len() > MAX_COMMAND_LENGTH {
            true => format!("run borgen again with --only {}", test.id),
            false => command.clone(),
        });
        append_field("repeat", &mut repro_command.into_iter());
        strip_control_characters(&text)
    }

    fn format_relevant_inputs(&self, inputs: Vec<(&str, &Cell)>, result: &TestResult) -> String {
        let should_filter = inputs.len() > MAX_UNFILTERED_INPUTS && !result.mismatches.is_empty();
        let Some(spec) = self.plan.spec.filter(|spec| should_filter && !spec.has_state()) else {
            return format_cells(inputs.into_iter());
        };
        let support = find_mismatch_support(spec, result);
        let (relevant, unrelated): (Vec<_>, Vec<_>) = inputs.into_iter().partition(|(name, _)| support.contains(name));
        let unrelated =
            if unrelated.is_empty() { String::new() } else { format!(", and {} unrelated", unrelated.len()) };
        format_cells(relevant.into_iter()) + &unrelated
    }

    /// Returns an empty string if no test failed.
    pub(super) fn format_diagnosis(&self, diagnosis: &Diagnosis) -> String {
        let Some(spec) = self.plan.spec else { return String::new() };
        let mut text = String::new();
        for (index, fault) in diagnosis.candidates.iter().take(MAX_SHOWN_CANDIDATES).enumerate() {
            let prefix = if index == 0 { "The program behaves as if" } else { "  or as if" };
            let span = spec[fault.get_origin().node].span;
            let (name, line) = (spec.sources.get_file_name(span), spec.sources.get_line(span));
            text += &format!("{prefix} {} ({name}:{line})\n", fault.describe(spec));
        }
        if diagnosis.candidates.len() > MAX_SHOWN_CANDIDATES {
            text += &format!(
                "  or {} more, which --format json lists\n",
                diagnosis.candidates.len() - MAX_SHOWN_CANDIDATES
            );
        }
        if diagnosis.is_incomplete {
            text += "The search for faults that explain the failures was cut short.\n";
        } else if text.is_empty() && self.results.iter().any(|result| !result.mismatches.is_empty()) {
            text += "No single fault of the model gives just these failures and these passes.\n";
        }
        text
    }
}

fn find_mismatch_support<'s>(spec: &'s Spec, result: &TestResult) -> FxHashSet<&'s str> {
    let names: FxHashSet<&str> = result.mismatches.iter().map(|mismatch| mismatch.name.as_str()).collect();
    let mismatched = spec.results.iter().map(|&id| &spec[id]).filter(|definition| names.contains(&*definition.name));
    let is_in_cone = spec.find_fanin_cone(mismatched.map(|definition| definition.root));
    let get_variable_name =
        |node: NodeId| if let Op::Variable(variable) = spec[node].op { Some(&*spec[variable].name) } else { None };
    spec.list_node_ids().filter(|node| is_in_cone[node.index()]).filter_map(get_variable_name).collect()
}
