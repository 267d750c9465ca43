//! Snapshot tests of spec errors. In diagnostics.txt, `====` starts a case and `----` starts its expected output.

use regex::Regex;

use super::language::assert_well_formed;
use crate::base::source::MAX_ERRORS;
use crate::lang::spec::Spec;
use crate::test_support::random_spec::generate_random_spec;
use crate::test_support::seeds::get_seeds;

fn format_errors(text: &str) -> String {
    Spec::parse("test.ceg", text).map_or_else(|errors| errors.to_string(), |_| "no error".to_owned())
}

#[test]
fn each_diagnostic_matches_its_snapshot() {
    let snapshot = include_str!("diagnostics.txt").replace("\r\n", "\n");
    let cases: Vec<(&str, &str)> = snapshot.split("====\n").filter_map(|case| case.split_once("----\n")).collect();
    assert!(cases.len() > 10);
    for (text, expected) in cases {
        assert_eq!(format_errors(text), expected.trim_end(), "\n{}", format_errors(text));
    }
}

#[test]
fn repeated_squaring_is_rejected_at_the_digit_and_degree_limits() {
    let squarings = |keyword: &str| {
        (0..64).map(|index| format!("{keyword} a{} = a{index} * a{index}\n", index + 1)).collect::<String>()
    };
    let constant_errors = format_errors(&format!("const a0 = 1.1\n{}", squarings("const")));
    assert!(
        constant_errors.starts_with("error: this constant has more than 10000 digits\n  --> test.ceg:15:13"),
        "{constant_errors}"
    );
    let degree_errors = format_errors(&format!("input a0: int\n{}", squarings("let")));
    assert!(
        degree_errors.starts_with("error: this product has more than 1000 non-constant factors"),
        "{degree_errors}"
    );
    assert_eq!((constant_errors.matches("error:").count(), degree_errors.matches("error:").count()), (1, 1));
}

#[test]
fn exponential_desugaring_is_rejected_at_the_node_limit() {
    let text = format!("input p: bool effect e = {}p{}", "(".repeat(40), " in {true, false})".repeat(40));
    assert!(format_errors(&text).starts_with("error: the spec has more than 4000000 operators and operands"));
}

#[test]
fn diagnostics_are_truncated_at_the_error_limit() {
    let text: String = (0..5000).map(|index| format!("let a{index} = b{index}\nlet = 1\n")).collect();
    let diagnostics = Spec::parse("test.ceg", &text).unwrap_err().entries;
    assert_eq!(
        (diagnostics.len(), &*diagnostics[MAX_ERRORS].message),
        (MAX_ERRORS + 1, "too many errors; only the first 50 are shown")
    );
}

#[test]
fn a_corrupted_spec_yields_errors_or_a_valid_spec_and_never_panics() {
    let fragments =
        ["(", "]", "[", "\"", " in ", "..", ",", "é", "\n", " next ", " if ", "=", "#", " state ", "{", "\r", "\t"];
    let example = include_str!("../../../examples/search/search.ceg");
    // Requirement lists, strings and comments are matched only to be skipped.
    let result_declaration = Regex::new(r#"\[R[^\]\n]*\]|"[^"\n]*"|#[^\r\n]*|\b(?:effect|output)\s+(\w+)"#).unwrap();
    let mut accepted_count = 0;
    for seed in get_seeds(600) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = if seed % 4 == 0 { example.to_owned() } else { generate_random_spec(seed) };
        let offset = random.usize(..text.len());
        text.replace_range(
            offset..text.len().min(offset + random.usize(..8)),
            fragments[random.usize(..fragments.len())],
        );
        match Spec::parse("test.ceg", &text) {
            Ok(spec) => {
                assert_well_formed(&spec);
                let declared = result_declaration.captures_iter(&text).filter_map(|found| Some(found.get(1)?.as_str()));
                assert_eq!(Vec::from_iter(spec.result_names()), Vec::from_iter(declared), "{text}");
                spec.evaluate(Vec::new());
                accepted_count += 1;
            }
            Err(errors) => {
                let message = errors.to_string();
                assert!(message.starts_with("error: ") && message.contains("--> test.ceg:"), "{message}\n{text}");
            }
        }
    }
    assert!(accepted_count > 0);
}
