//! Proof obligations of random specs, checked by cvc5.

use std::path::Path;

use crate::analysis::{self, check};
use crate::engine::smtlib::{Exporter, Formula, ProofObligation, Scope};
use crate::lang::spec::Spec;
use crate::test_support::command::{CommandOutput, TestDirectory};
use crate::test_support::flawed_spec::generate_flawed_spec;
use crate::test_support::random_spec::generate_random_spec;
use crate::test_support::seeds::get_seeds;
use crate::test_support::tool;
use crate::testgen::generation::{GoalStatus, Options, generate};

/// Asserts that one cvc5 run answers `expected` or, as nonlinear arithmetic can cause, `unknown` to each of `claims`.
/// Returns the number of `expected` answers.
fn answered(cvc5: &Path, spec: &Spec, claims: &[ProofObligation], expected: &str) -> usize {
    let (directory, exporter) = (TestDirectory::new(), Exporter::new(spec));
    let scripts: Vec<String> = claims.iter().map(|claim| exporter.format_script(claim)).collect();
    directory.write("all.smt2", scripts.join("(reset)\n"));
    let output = CommandOutput::capture(directory.create_command(cvc5).args(["--tlimit-per=300", "all.smt2"]));
    assert_eq!(output.stdout.lines().count(), claims.len(), "{}{}", output.stdout, output.stderr);
    for (answer, script) in output.stdout.lines().zip(&scripts) {
        assert!([expected, "unknown"].contains(&answer), "{answer}\n{}\n{script}", spec.sources.get_main_file().text());
    }
    output.stdout.lines().filter(|answer| *answer == expected).count()
}

#[test]
fn cvc5_confirms_valid_proof_obligations_of_random_specs_and_refutes_invalid_ones() {
    let Some(cvc5) = tool::require_tool("cvc5") else { return };
    let (mut confirmed_count, mut refuted_count) = (0, 0);
    for seed in get_seeds(8) {
        let flawed = generate_flawed_spec(seed);
        confirmed_count +=
            answered(&cvc5, &flawed, &check(&flawed, &analysis::Options::default()).proof_obligations, "unsat");
        let spec = Spec::parse("random.ceg", &generate_random_spec(seed)).unwrap();
        let Ok(generation) = generate(&spec, &Options::default()) else { continue };
        confirmed_count += answered(
            &cvc5,
            &spec,
            &generation.list_proof_obligations().into_iter().step_by(5).collect::<Vec<_>>(),
            "unsat",
        );
        let detected = generation
            .faults
            .iter()
            .zip(&generation.fault_statuses)
            .filter(|(_, status)| matches!(status, GoalStatus::Met { .. }));
        let false_claims = detected.step_by(7).map(|(fault, _)| ProofObligation {
            kind: "equivalent",
            statement: fault.describe(&spec),
            node: None,
            scope: Scope::Valid,
            formula: Formula::Detected { fault: fault.clone(), observed_node: None },
        });
        refuted_count += answered(&cvc5, &spec, &false_claims.collect::<Vec<_>>(), "sat");
    }
    assert!(confirmed_count > 30 && refuted_count > 20, "{confirmed_count} {refuted_count}");
}
