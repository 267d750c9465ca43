//! Fuzzes the suite reader and the table reader. Each accepted input must survive a round trip through YAML and JSON.

#![no_main]

mod support;

use std::fs;
use std::process::ExitCode;

use borgen::{Format, Source, Suite};

use support::{run_borgen, write_file};

const SPEC_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../specs/checkout.ceg");

/// Returns the suite that `generate` writes with the table as its only tests; `None` if the table is rejected.
fn import_table(bytes: &[u8]) -> Option<Suite> {
    let (table_path, suite_path) = (write_file("fuzz.csv", bytes), write_file("seeded.yaml", ""));
    let options = ["--strategy", "none", "--faults", "none", "--seed-tests", &table_path, "-o", &suite_path];
    if run_borgen(&[&["generate", SPEC_PATH][..], &options].concat()) == ExitCode::from(2) {
        return None;
    }
    let text = fs::read_to_string(suite_path).unwrap();
    Some(Suite::read(&Source::new("seeded.yaml", &text)).unwrap_or_else(|error| panic!("{error}\n{text}")))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let as_suite = Source::from_reader("fuzz.yaml", &mut &*bytes).ok().and_then(|source| Suite::read(&source).ok());
    for suite in as_suite.into_iter().chain(import_table(bytes)) {
        for format in [Format::Yaml, Format::Json] {
            let text = suite.to_text(format);
            let reparsed =
                Suite::read(&Source::new("written", &text)).unwrap_or_else(|error| panic!("{error}\n{text}"));
            assert_eq!(reparsed.tests.len(), suite.tests.len(), "{text}");
        }
    }
});
