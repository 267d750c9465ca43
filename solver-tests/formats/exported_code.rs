//! Compiles exported test code, and runs it against a correct program and against faulty ones.
//!
//! Each language has one adapter for each of three suites. The environment variable `FAULT` enables one of its faults.

use borgen::{Cell, Format, Step, Suite};

use super::toolchains::Toolchain;
use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::samples::{build_unsealed_suite, parse_number_cell, to_strings};

/// Every type, a tolerance, a value with no decimal form, and names that Rust or C reserve.
const PRICE: &str = "input type: {small, \"extra large\"}
input double: int in [-5..100]
input größe: real in [0..50] step 0.1
effect match = double > 10 and type == small
output units = double * 10 within 2
output share = größe / 3
output band = if größe >= 20 then \"extra large\" else small";

const COUNTER: &str = "input tick: bool
state seen: int in [0..2] = 0
next seen = if tick then min(seen + 1, 2) else 0
effect alarm = seen == 2";

/// Returns three directories with a `suite.yaml`, each with the faults that its tests must detect.
fn folders() -> [(TestDirectory, &'static [&'static str]); 3] {
    let [price, counter, special] = [(); 3].map(|()| TestDirectory::new());
    price.write("price.ceg", PRICE);
    price.run_borgen(&["generate", "price.ceg", "-o", "suite.yaml"]).assert_status(0);
    let partial = "tests:\n  - {inputs: {type: small, double: 11, größe: 1}, expect: {units: 111}}\n";
    price.write("suite.yaml", price.read("suite.yaml").replacen("tests:\n", partial, 1));

    counter.write("counter.ceg", COUNTER);
    let format_step = |(tick, alarm)| format!("{{inputs: {{tick: {tick}}}, expect: {{alarm: {alarm}}}}}");
    let steps = [(true, false), (true, false), (false, true), (true, false)].map(format_step).join(", ");
    counter.write("suite.yaml", format!("spec: counter.ceg\ntests: [steps: [{steps}], steps: [{steps}]]"));

    // The adapter sums the bytes of the string, which detects a literal that was escaped incorrectly.
    let mut suite = Suite {
        spec: None,
        inputs: to_strings(&["text"]),
        results: to_strings(&["sum"]),
        ..build_unsealed_suite(false)
    };
    for test in &mut suite.tests {
        let text = test.purpose[0].clone();
        let sum = parse_number_cell(&text.bytes().map(u64::from).sum::<u64>().to_string());
        test.steps = vec![Step { inputs: vec![Cell::Text(text)], expect: vec![sum] }];
    }
    special.write("suite.yaml", suite.to_text(Format::Yaml));
    [(price, &["match", "units", "share", "nan", "band"]), (counter, &["alarm"]), (special, &["sum"])]
}

fn check_adapters(toolchain: &Toolchain, adapters: [String; 3]) {
    for ((directory, faults), source) in folders().into_iter().zip(adapters) {
        toolchain.export_suite(&directory, &["--allow-incomplete"]).assert_status(0);
        let mut command = toolchain.build_tests(&directory, &source);
        CommandOutput::capture(command.env("FAULT", "none")).assert_status(0);
        for &fault in faults {
            let output = CommandOutput::capture(command.env("FAULT", fault));
            assert_ne!(output.status, Some(0), "{fault}");
            output.assert_stdout_contains(&format!("{} is ", if fault == "nan" { "share" } else { fault }));
        }
    }
}

#[test]
fn the_pytest_export_passes_a_correct_program_and_fails_faulty_ones() {
    let Some(toolchain) = Toolchain::find_python() else { return };
    let adapters = [
        "def run(i): return {
    'match': i['double'] > (9 if FAULT == 'match' else 10) and i['type'] == 'small',
    'units': i['double'] * 10 + (3 if FAULT == 'units' else 2),
    'share': float('nan') if FAULT == 'nan' else i['größe'] / 3 + (1e-6 if FAULT == 'share' else 0),
    'band': 'extra large' if i['größe'] >= (20.1 if FAULT == 'band' else 20) else 'small'}",
        "def run(steps):
    seen = 0
    for step in steps:
        yield {'alarm': seen >= 2}
        seen = seen + 1 if step['tick'] else seen if FAULT == 'alarm' else 0",
        "def run(i): return {'sum': sum(i['text'].encode()) + (FAULT == 'sum')}",
    ]
    .map(|body| format!("import os\nFAULT = os.environ['FAULT']\n{body}"));
    check_adapters(&toolchain, adapters);
}

#[test]
fn the_rust_export_passes_a_correct_program_and_fails_faulty_ones() {
    let Some(toolchain) = Toolchain::find_rust() else { return };
    let adapters = [
        "pub fn run(i: &Inputs) -> Results { Results {
            match_: i.double > (if fault(\"match\") { 9 } else { 10 }) && i.type_ == \"small\",
            units: i.double * 10 + if fault(\"units\") { 3 } else { 2 },
            share: if fault(\"nan\") { f64::NAN } else { i.größe / 3.0 + if fault(\"share\") { 1e-6 } else { 0.0 } },
            band: if i.größe >= (if fault(\"band\") { 20.1 } else { 20.0 }) { \"extra large\" } else { \"small\" }.into(),
        } }",
        "pub fn run(steps: &[Inputs]) -> Vec<Results> {
            let mut seen = 0;
            steps.iter().map(|step| {
                let alarm = seen >= 2;
                if step.tick { seen += 1 } else if !fault(\"alarm\") { seen = 0 }
                Results { alarm }
            }).collect()
        }",
        "pub fn run(i: &Inputs) -> Results {
            Results { sum: i.text.bytes().map(i64::from).sum::<i64>() + i64::from(fault(\"sum\")) }
        }",
    ]
    .map(|body| {
        let fault = "fn fault(name: &str) -> bool { std::env::var(\"FAULT\").unwrap() == name }";
        format!("use super::{{Inputs, Results}};\n{fault}\n{body}")
    });
    check_adapters(&toolchain, adapters);
}

#[test]
fn the_c_export_passes_a_correct_program_and_fails_faulty_ones() {
    let Some(toolchain) = Toolchain::find_c("-std=c99") else { return };
    let adapters = [
        "static Results adapter(Inputs i) {
            Results r;
            r.match = i.double_ > (FAULT(\"match\") ? 9 : 10) && !strcmp(i.type, \"small\");
            r.units = i.double_ * 10 + (FAULT(\"units\") ? 3 : 2);
            r.share = FAULT(\"nan\") ? NAN : i.größe / 3 + (FAULT(\"share\") ? 1e-6 : 0);
            r.band = i.größe >= (FAULT(\"band\") ? 20.1 : 20) ? \"extra large\" : \"small\";
            return r;
        }",
        "static void adapter(const Inputs *steps, size_t count, Results *results) {
            int seen = 0;
            for (size_t at = 0; at < count; at++) {
                results[at].alarm = seen >= 2;
                seen = steps[at].tick ? seen + 1 : FAULT(\"alarm\") ? seen : 0;
            }
        }",
        "static Results adapter(Inputs i) {
            Results r = {FAULT(\"sum\")};
            while (*i.text) r.sum += (unsigned char)*i.text++;
            return r;
        }",
    ]
    .map(|body| {
        format!(
            "#include <math.h>\n#include <stdlib.h>\n#define FAULT(name) !strcmp(getenv(\"FAULT\"), name)\n{body}\n"
        )
    });
    check_adapters(&toolchain, adapters);
}

#[test]
fn the_junit_export_passes_a_correct_program_and_fails_faulty_ones() {
    let Some(toolchain) = Toolchain::find_java() else { return };
    let adapters = [
        "static Map<String, Object> run(Map<String, Object> i) {
            long count = (Long) i.get(\"double\");
            double size = (Double) i.get(\"gr\\u00f6\\u00dfe\");
            return Map.of(
                \"match\", count > (FAULT.equals(\"match\") ? 9 : 10) && i.get(\"type\").equals(\"small\"),
                \"units\", (int) count * 10 + (FAULT.equals(\"units\") ? 3 : 2),
                \"share\", FAULT.equals(\"nan\") ? Double.NaN : size / 3 + (FAULT.equals(\"share\") ? 1e-6 : 0),
                \"band\", size >= (FAULT.equals(\"band\") ? 20.1 : 20) ? \"extra large\" : \"small\");
        }",
        "static List<Map<String, Object>> run(List<Map<String, Object>> steps) {
            List<Map<String, Object>> results = new ArrayList<>();
            int seen = 0;
            for (Map<String, Object> step : steps) {
                results.add(Map.of(\"alarm\", seen >= 2));
                seen = (Boolean) step.get(\"tick\") ? seen + 1 : FAULT.equals(\"alarm\") ? seen : 0;
            }
            return results;
        }",
        "static Map<String, Object> run(Map<String, Object> i) throws Exception {
            long sum = FAULT.equals(\"sum\") ? 1 : 0;
            for (byte one : ((String) i.get(\"text\")).getBytes(\"UTF-8\")) sum += one & 255;
            return Map.of(\"sum\", sum);
        }",
    ]
    .map(|body| {
        format!("import java.util.*;\nclass Adapter {{ static String FAULT = System.getenv(\"FAULT\"); {body} }}")
    });
    check_adapters(&toolchain, adapters);
}

#[test]
fn code_that_could_not_fail_or_compile_is_rejected_and_nothing_is_written() {
    for (tests, extra_option, message) in [
        ("", None, "the suite has no tests"),
        ("{inputs: {a: 1}}", None, "test T1 expects nothing"),
        ("{inputs: {a: 1}, expect: {e: 1}}, {inputs: {}, expect: {e: 1}}", None, "test T2 gives no value for a"),
        ("{inputs: {a: 1e30}, expect: {e: 1}}", None, "does not fit a 64-bit integer"),
        ("{inputs: {a: 1e-400}, expect: {e: 1}}", None, "outside the range of a double"),
        ("{inputs: {a: 1}, expect: {e: 1}}", Some("--adapter=a; b"), "is not a valid adapter name"),
    ] {
        let directory = TestDirectory::new();
        let arguments: Vec<&str> = ["export", "-", "-o", "out.rs"].into_iter().chain(extra_option).collect();
        directory
            .run_borgen_with_input(&arguments, format!("tests: [{tests}]"))
            .assert_status(2)
            .assert_stderr_contains(message);
        assert!(!directory.get_path("out.rs").exists());
    }
}

#[test]
fn test_code_applies_the_tolerance_to_the_exact_result_and_csv_keeps_the_stated_value() {
    let directory = TestDirectory::new();
    directory.write("s.ceg", "input x: int output y = x + 500 within 1");
    directory.write("s.yaml", "spec: s.ceg\ntests: [{inputs: {x: 3}, expect: {y: 504}}]");
    for kind in ["pytest", "rust", "c", "junit5", "gherkin"] {
        let code = directory.run_borgen(&["export", "s.yaml", "--to", kind]).assert_status(0).stdout;
        assert!(code.contains("503") && !code.contains("504"), "{code}");
    }
    directory.run_borgen(&["export", "s.yaml", "--to", "csv"]).assert_stdout_contains("504");
}
