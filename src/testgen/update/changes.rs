//! The effect of an update on each test.

use std::fmt::{self, Write};

const MAX_LINES: usize = 30;
const MAX_IDS: usize = 30;

/// Each list holds the IDs of tests, with the reason or the difference where there is one.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Changes {
    /// Tests whose inputs and expectations are unchanged.
    pub kept: Vec<String>,
    pub changed: Vec<(String, String)>,
    pub added: Vec<String>,
    pub seeded: Vec<String>,
    pub retired: Vec<(String, String)>,
    /// User-written tests that contradict the spec. They stay unchanged and are not credited.
    pub findings: Vec<(String, String)>,
    /// Seed tests that contradict the spec. They are omitted.
    pub rejected_seeds: Vec<(String, String)>,
}

impl Changes {
    pub fn has_findings(&self) -> bool {
        !self.findings.is_empty() || !self.rejected_seeds.is_empty()
    }

    /// Formats the counts, followed by the IDs and reasons.
    pub fn format_summary(&self) -> String {
        let (kept, changed, added) = (self.kept.len(), self.changed.len(), self.added.len());
        let seeded = if self.seeded.is_empty() { String::new() } else { format!("{} seeded, ", self.seeded.len()) };
        let mut text = format!("{kept} kept, {changed} changed, {seeded}{added} added, {} retired", self.retired.len());
        _ = write_ids(&mut text, "kept", &self.kept)
            .and(write_entries(&mut text, "changed", &self.changed))
            .and(write_ids(&mut text, "seeded", &self.seeded))
            .and(write_ids(&mut text, "added", &self.added))
            .and(write_entries(&mut text, "retired", &self.retired));
        text
    }

    /// Formats the tests that contradict the spec; empty if there are none.
    pub fn format_findings(&self) -> String {
        let mut text = String::new();
        for (heading, findings) in [
            (
                "Tests of your own contradict the spec. They were left as they are, and count toward nothing:",
                &self.findings,
            ),
            ("Seed tests contradict the spec, and were left out:", &self.rejected_seeds),
        ] {
            if !findings.is_empty() {
                _ = write!(text, "\n{heading}").and(write_entries(&mut text, "finding", findings));
            }
        }
        text.trim_start().to_owned()
    }
}

fn write_ids(out: &mut String, label: &str, ids: &[String]) -> fmt::Result {
    match ids.len() {
        0 => Ok(()),
        1..=MAX_IDS => write!(out, "\n  {label:<8} {}", ids.join(", ")),
        count => write!(out, "\n  {label:<8} {}, … {}", ids[..MAX_IDS - 1].join(", "), ids[count - 1]),
    }
}

/// After [`MAX_LINES`] entries the reasons are omitted, but every ID is printed.
fn write_entries(out: &mut String, label: &str, entries: &[(String, String)]) -> fmt::Result {
    entries.iter().take(MAX_LINES).try_for_each(|(id, reason)| write!(out, "\n  {label:<8} {id}: {reason}"))?;
    let mut rest: Vec<&str> = entries.iter().skip(MAX_LINES).map(|(id, _)| id.as_str()).collect();
    rest.dedup();
    if rest.is_empty() { Ok(()) } else { write!(out, "\n  {label:<8} also {}", rest.join(", ")) }
}
