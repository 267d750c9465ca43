//! Fuzzes the spec parser and the `-e` parser. Each accepted input is evaluated; for a spec, its graph and its
//! automaton are also built.

#![no_main]

mod support;

use borgen::Spec;

use support::{run_borgen, write_file};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parsed = [Spec::parse("fuzz.ceg", text), Spec::from_expression(text)];
    for result in &parsed {
        match result {
            Ok(spec) => _ = spec.evaluate(Vec::new()),
            Err(errors) => assert!(!errors.to_string().is_empty()),
        }
    }
    if parsed[0].is_ok() {
        let path = write_file("fuzz.ceg", text);
        run_borgen(&["graph", &path, "--format", "dot"]);
        run_borgen(&["oracle", &path, "--max-states", "50"]);
    }
});
