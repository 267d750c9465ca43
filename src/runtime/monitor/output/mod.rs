//! Streams the monitor's results, one run at a time.

mod json;
mod junit;
mod text;

use std::io::{self, Write};

use super::checker::{Run, RunChecker};
use super::system_analysis::SystemAnalysis;
use super::verdict::{Statistics, Verdict};
use crate::lang::spec::Spec;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReportFormat {
    Text,
    Json,
    Junit,
}

/// Selects the runs that a report lists. The totals include all runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RunFilter {
    All,
    Accepted,
    Rejected,
    Inconclusive,
    None,
}

/// In text format it writes only the runs; see [`SystemAnalysis::to_text`] and [`Statistics::format_table`] for the
/// rest.
pub struct ReportWriter<'o> {
    out: &'o mut dyn Write,
    format: ReportFormat,
    filter: RunFilter,
    listed_count: u64,
    /// The serialized form of one run, reused between runs.
    buffer: Vec<u8>,
    /// JUnit XML starts with the totals, so its test cases are buffered.
    cases: Vec<quick_junit::TestCase>,
}

impl<'o> ReportWriter<'o> {
    pub fn begin_report(
        out: &'o mut dyn Write,
        format: ReportFormat,
        filter: RunFilter,
    ) -> io::Result<ReportWriter<'o>> {
        if format == ReportFormat::Json {
            out.write_all(b"{\"runs\":[")?;
        }
        Ok(ReportWriter { out, format, filter, listed_count: 0, buffer: Vec::new(), cases: Vec::new() })
    }

    #[inline]
    pub fn write_run(&mut self, checker: &RunChecker<'_>, file: &str, run: &Run) -> io::Result<()> {
        match (self.filter, run.verdict) {
            (RunFilter::All, _)
            | (RunFilter::Accepted, Verdict::Accepted)
            | (RunFilter::Rejected, Verdict::Rejected)
            | (RunFilter::Inconclusive, Verdict::Inconclusive) => self.listed_count += 1,
            _ => return Ok(()),
        }
        self.buffer.clear();
        match self.format {
            ReportFormat::Text => text::write_run(&mut self.buffer, checker, file, run)?,
            ReportFormat::Json => {
                self.buffer.write_all(if self.listed_count == 1 { b"\n" } else { b",\n" })?;
                serde_json::to_writer(&mut self.buffer, &json::serialize_run(checker, file, run))?;
            }
            ReportFormat::Junit => self.cases.push(junit::build_run_case(checker, file, run)),
        }
        self.out.write_all(&self.buffer)
    }

    pub fn end_report(self, spec: &Spec, analysis: &SystemAnalysis, statistics: &Statistics) -> io::Result<()> {
        match self.format {
            ReportFormat::Text => Ok(()),
            ReportFormat::Json => end_json(self.out, json::serialize_totals(spec, analysis, statistics)),
            ReportFormat::Junit => junit::write_report(self.out, spec, analysis, statistics, self.cases),
        }
    }

    /// Ends the report with `error` instead of the totals, which would cover only part of the logs.
    pub fn end_with_error(self, error: &str) -> io::Result<()> {
        match self.format {
            ReportFormat::Text => Ok(()),
            ReportFormat::Json => end_json(self.out, [("error", error.into())]),
            ReportFormat::Junit => junit::write_error(self.out, error, self.cases),
        }
    }
}

/// Closes the streamed array of runs, and then the document, with `entries` as its remaining members.
fn end_json<const N: usize>(out: &mut dyn Write, entries: [(&str, serde_json::Value); N]) -> io::Result<()> {
    out.write_all(b"\n]")?;
    for (key, value) in entries {
        out.write_all(b",\n")?;
        serde_json::to_writer(&mut *out, key)?;
        out.write_all(b":")?;
        serde_json::to_writer(&mut *out, &value)?;
    }
    out.write_all(b"}\n")
}
