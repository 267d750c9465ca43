//! Names and sizes that could break the compilation of exported code: each either compiles or is rejected.

use super::toolchains::Toolchain;
use crate::support::command::{CommandOutput, TestDirectory};

/// Writes a suite without a spec. Test number `n` sets every input to `n`, and expects `e = n`.
fn write_suite(input_names: &[String], test_count: usize) -> TestDirectory {
    let format_test = |number: usize| {
        let inputs: Vec<String> = input_names.iter().map(|name| format!("\"{name}\": {number}")).collect();
        format!("- {{purpose: [Case {number}], inputs: {{{}}}, expect: {{e: {number}}}}}\n", inputs.join(", "))
    };
    let directory = TestDirectory::new();
    directory.write("suite.yaml", format!("tests:\n{}", (1..=test_count).map(format_test).collect::<String>()));
    directory
}

fn generate_names(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("x{index}")).collect()
}

const JAVA_ADAPTER: &str = "import java.util.*;
    class Adapter { static Map<String, Object> run(Map<String, Object> i) { return Map.of(\"e\", i.get(\"x0\")); } }";

#[test]
fn java_compiles_and_runs_12_000_tests() {
    let Some(toolchain) = Toolchain::find_java() else { return };
    let directory = write_suite(&generate_names(2), 12_000);
    toolchain.export_suite(&directory, &[]).assert_status(0);
    CommandOutput::capture(toolchain.build_tests(&directory, JAVA_ADAPTER).arg("--details=summary"))
        .assert_status(0)
        .assert_stdout_contains("12000 tests successful");
}

#[test]
fn java_compiles_the_widest_step_that_is_exported() {
    let Some(toolchain) = Toolchain::find_java() else { return };
    let directory = write_suite(&generate_names(5_903), 2);
    toolchain.export_suite(&directory, &[]).assert_status(0);
    CommandOutput::capture(&mut toolchain.build_tests(&directory, JAVA_ADAPTER))
        .assert_status(0)
        .assert_stdout_contains("2 tests successful");
    toolchain
        .export_suite(&write_suite(&generate_names(5_904), 1), &[])
        .assert_status(2)
        .assert_stderr_contains("one Java method");
}

#[test]
fn fields_may_have_the_names_of_macros_and_keywords() {
    let names = "P_tmpdir SEEK_SET FILENAME_MAX EXIT_FAILURE LEVEL __LINE__ __LINE_ _Bool __x86_64__ defined linux \
        printf size_t Inputs adapter self Self match match_ None lambda class \u{2126} \u{3a9}";
    let directory = write_suite(&names.split(' ').map(str::to_owned).collect::<Vec<_>>(), 2);
    let c_adapter = "#include <stdlib.h>\n#define LEVEL 3\n#define e 1\n
        static Results adapter(Inputs i) { Results results = {i.P_tmpdir + i.field__LINE__ - i.defined_}; return results; }\n";
    let rust_adapter =
        "pub fn run(i: &super::Inputs) -> super::Results { super::Results { e: i.P_tmpdir + i.self_ - i.match__ } }";
    let adapters =
        ["def run(i): return {'e': i['lambda']}", rust_adapter, c_adapter, &JAVA_ADAPTER.replace("x0", "class")];
    let gnu_c = Toolchain::find_c("-std=gnu17").map(|toolchain| (toolchain, c_adapter));
    for (toolchain, adapter) in Toolchain::find_all(adapters).chain(gnu_c) {
        toolchain.export_suite(&directory, &[]).assert_status(0);
        CommandOutput::capture(&mut toolchain.build_tests(&directory, adapter)).assert_status(0);
    }
}

#[test]
fn a_name_or_a_value_that_would_not_compile_is_rejected() {
    let directory = write_suite(&generate_names(1), 1);
    for (file, adapter, cause) in [
        ("test_it.py", "rig.lambda", "is not a valid adapter name"),
        ("test_it.py", "pytest", "is not a valid adapter name"),
        ("rig.py", "rig", "names both the tests and the adapter"),
        ("it.rs", "match", "is not a valid adapter name"),
        ("it.rs", "Inputs", "is not a valid adapter name"),
        ("it.rs", "größe", "is not a valid adapter name"),
        ("ItTest.java", "com.native.RunFixture", "is not a valid adapter name"),
        ("ItTest.java", "Case", "is not a valid adapter name"),
        ("Map.java", "RunFixture", "is not a valid Java class name"),
        ("Table0.java", "RunFixture", "is not a valid Java class name"),
        ("RunFixture.java", "com.example.RunFixture", "names both the tests and the adapter"),
    ] {
        directory
            .run_borgen(&["export", "suite.yaml", "-o", file, "--adapter", adapter])
            .assert_status(2)
            .assert_stderr_contains(cause);
        assert!(!directory.get_path(file).exists());
    }
    for (kind, value, cause) in
        [("junit5", "é".repeat(40_000), "a Java string"), ("pytest", "9".repeat(4_301), "4300 digits")]
    {
        directory.write("suite.yaml", format!("tests: [{{inputs: {{a: {value}}}, expect: {{e: 1}}}}]"));
        directory.run_borgen(&["export", "suite.yaml", "--to", kind]).assert_status(2).assert_stderr_contains(cause);
    }
}

#[test]
fn a_graph_above_either_mermaid_limit_is_rejected() {
    let directory = TestDirectory::new();
    let draw_graph = |input_count: usize, name_length: usize| {
        let names: Vec<String> = (0..input_count).map(|index| format!("x{index:0name_length$}")).collect();
        directory.write("spec.ceg", format!("input {}: bool effect e = {}", names.join(", "), names.join(" or ")));
        directory.run_borgen(&["graph", "spec.ceg", "--format", "mermaid"])
    };
    assert_eq!(draw_graph(500, 3).assert_status(0).stdout.matches(" --- ").count(), 500);
    draw_graph(501, 3).assert_status(2).assert_stderr_contains("and 501; draw a part");
    draw_graph(490, 100).assert_status(2).assert_stderr_contains("at most 50000 characters");
}
