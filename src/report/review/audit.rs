//! The audit section: the versions, options and digests that reproduce a report, and the limitations of its claim.

use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::evidence::Evidence;
use crate::suite::file::Suite;
use crate::testgen::generation::Options;

#[derive(Debug, Clone)]
pub struct InputFile {
    role: &'static str,
    name: String,
    digest: Option<String>,
}

impl InputFile {
    /// `bytes` is `None` for a stream, which cannot be read twice.
    pub fn new(role: &'static str, name: String, bytes: Option<&[u8]>) -> InputFile {
        InputFile { role, name, digest: bytes.map(|bytes| format_digest(Sha256::new_with_prefix(bytes))) }
    }
}

fn format_digest(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Hashes only the IDs, inputs and expected values, so that a saved suite and a regenerated one have the same digest.
fn hash_tests(suite: &Suite) -> String {
    let mut hash = Sha256::new_with_prefix(json!([suite.inputs, suite.results]).to_string());
    for test in &suite.tests {
        let cells = test.steps.iter().flat_map(|step| step.inputs.iter().chain(&step.expect));
        hash.update(json!([test.id, cells.map(ToString::to_string).collect::<Json>()]).to_string());
    }
    format_digest(hash)
}

pub fn build_entries(evidence: &Evidence<'_>, files: &[InputFile], options: &Options) -> Json {
    let mut arguments = format!("--strategy {} --faults {}", evidence.strategy, evidence.fault_classes);
    arguments.extend(options.parameters.epsilon.iter().map(|epsilon| format!(" --epsilon {epsilon}")));
    arguments.extend(
        (!options.parameters.nodes.is_empty()).then(|| format!(" --nodes {}", options.parameters.nodes.join(","))),
    );
    arguments.extend(options.minimize.then_some(" --minimize"));
    arguments.extend(evidence.spec.has_state().then(|| format!(" --steps {}", options.steps)));
    let mut entries = vec![
        ("borgen".to_owned(), env!("CARGO_PKG_VERSION").to_owned()),
        ("Z3".to_owned(), crate::smt::solver::get_z3_version()),
        ("Options".to_owned(), format!("`{arguments} --budget {}`", options.budget)),
    ];
    for InputFile { role, name, digest } in files {
        entries.push((role.to_string(), name.clone()));
        let digest = digest.as_ref().map_or("none: it was read from a stream".to_owned(), |hex| format!("`{hex}`"));
        entries.push((format!("{role}, SHA-256"), digest));
    }
    entries.extend(evidence.is_generated.then(|| ("Suite".to_owned(), "generated for this report".to_owned())));
    entries.push(("Tests alone, SHA-256".to_owned(), format!("`{}`", hash_tests(&evidence.suite))));
    entries.into_iter().map(|(name, text)| json!({"name": name, "text": text})).collect()
}

const GENERAL_LIMITATIONS: [&str; 5] = [
    "The claim is about single faults of the classes listed, each a small change to the spec. A program can \
     be wrong in other ways, and pass.",
    "Expected values come from the spec, by exact arithmetic. Nothing here shows that the spec says what was \
     meant, and a program that uses doubles may differ at a boundary.",
    "Only legal inputs are tested: none that breaks a range or an assumption, or that divides by zero.",
    "“Equivalent” and “infeasible” rest on Z3's proofs. `borgen generate --smt2` writes them out for another \
     solver.",
    "MC/DC pairs are of the spec's decisions, not of a program's code. A cause with no pair among these tests \
     may or may not be able to have one.",
];
const STATE_LIMITATION: &str = "Each test starts from the initial state. What no sequence within `--steps` reaches, \
    and no proof rules out, is undecided.";
const SUITE_FILE_LIMITATION: &str = "Each test's purpose is as its file gives it. All else was worked out anew from the \
    spec; a test that is illegal or expects a wrong value is credited with nothing, and any other only \
    with what its expected values show, unless no test has any.";

pub fn list_limitations(evidence: &Evidence<'_>) -> Vec<String> {
    let results_limitation = match evidence.results {
        Some(_) => "The results are as recorded; borgen did not see them being made.",
        None => "No program was run: this report says what the tests would detect, not that anything passed them.",
    };
    let conditional = [
        (evidence.spec.has_state(), STATE_LIMITATION),
        (!evidence.is_generated, SUITE_FILE_LIMITATION),
        (true, results_limitation),
    ];
    let limitations = GENERAL_LIMITATIONS
        .into_iter()
        .chain(conditional.into_iter().filter_map(|(applies, limitation)| applies.then_some(limitation)));
    limitations.map(str::to_owned).chain(evidence.remarks.iter().cloned()).collect()
}
