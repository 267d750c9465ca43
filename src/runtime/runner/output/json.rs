//! Serializes a run as JSON. Numbers are exact decimals.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::runtime::runner::{Diagnosis, Run, TestResult, Verdict};
use crate::suite::codec::JsonObject;
use crate::suite::file::Test;

#[derive(serde::Serialize)]
struct Document<'a> {
    succeeded: bool,
    interrupted: bool,
    incomplete: Option<GapEntry<'a>>,
    counts: VerdictCounts<'a>,
    seconds: f64,
    tests: Vec<TestEntry<'a>>,
    suspects: Vec<CandidateEntry>,
    suspects_cut_short: bool,
    remarks: &'a [String],
}

#[derive(serde::Serialize)]
struct GapEntry<'a> {
    kind: &'static str,
    message: &'a str,
    goals: &'a [String],
    allowed: bool,
}

struct VerdictCounts<'a>(&'a Run<'a>);

impl Serialize for VerdictCounts<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("tests", &self.0.results.len())?;
        Verdict::ALL
            .iter()
            .try_for_each(|&verdict| map.serialize_entry(verdict.get_name(), &self.0.count_verdict(verdict)))?;
        map.end()
    }
}

#[derive(serde::Serialize)]
struct TestEntry<'a> {
    id: &'a str,
    verdict: &'static str,
    purpose: &'a [String],
    requirements: &'a [String],
    steps: Vec<StepEntry<'a>>,
    failed_step: Option<usize>,
    reasons: Vec<String>,
    stderr: String,
    repeat: Option<String>,
    seconds: f64,
}

#[derive(serde::Serialize)]
struct StepEntry<'a> {
    inputs: JsonObject<'a>,
    expected: JsonObject<'a>,
    actual: Option<JsonObject<'a>>,
}

#[derive(serde::Serialize)]
struct CandidateEntry {
    class: &'static str,
    line: usize,
    description: String,
}

impl Run<'_> {
    pub fn write_json(&self, diagnosis: &Diagnosis, out: &mut dyn Write) -> io::Result<()> {
        let candidates = self.plan.spec.into_iter().flat_map(|spec| {
            diagnosis.candidates.iter().map(move |fault| CandidateEntry {
                class: fault.class.name(),
                line: spec.sources.get_line(spec[fault.get_origin().node].span),
                description: fault.describe(spec),
            })
        });
        let document = Document {
            succeeded: self.is_successful(),
            interrupted: self.is_interrupted,
            incomplete: self.coverage_gap.as_ref().map(|gap| GapEntry {
                kind: gap.kind.get_name(),
                message: &gap.message,
                goals: &gap.goals,
                allowed: gap.is_allowed,
            }),
            counts: VerdictCounts(self),
            seconds: self.duration.as_secs_f64(),
            tests: self.iter_tests().map(|(test, result)| self.build_test_entry(test, result)).collect(),
            suspects: candidates.collect(),
            suspects_cut_short: diagnosis.is_incomplete,
            remarks: &self.remarks,
        };
        serde_json::to_writer_pretty(&mut *out, &document)?;
        writeln!(out)
    }

    fn build_test_entry<'a>(&'a self, test: &'a Test, result: &'a TestResult) -> TestEntry<'a> {
        let steps = test.steps.iter().enumerate().map(|(index, step)| StepEntry {
            inputs: JsonObject(self.plan.iter_inputs(step).collect()),
            expected: JsonObject(self.plan.iter_results(&step.expect).collect()),
            actual: result.actual.get(index).map(|cells| JsonObject(self.plan.iter_results(cells).collect())),
        });
        let TestResult { stderr, repro_command: repeat, .. } = self.redact_result(result);
        TestEntry {
            id: &test.id,
            verdict: result.verdict.get_name(),
            purpose: &test.purpose,
            requirements: &test.requirements,
            steps: steps.collect(),
            failed_step: matches!(result.verdict, Verdict::Failed | Verdict::Error).then_some(result.step + 1),
            reasons: result.iter_reasons().collect(),
            stderr,
            repeat,
            seconds: result.duration.as_secs_f64(),
        }
    }
}
