//! Fixed suites that do not depend on the generator, and helpers that run them against small programs.

use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::read_repository_file;
use crate::support::tool;

pub const BOILER_SUITE: &str = r#"format: 1
spec: spec.ceg
tests:
  - id: T1
    inputs: {level: 19999, pump_failed: false, monitor_failed: false, steam_meter_failed: false}
    expect: {shutdown: true}
  - id: T2
    purpose: ["At the low mark"]
    requirements: ["SR-1"]
    inputs: {level: 20000, pump_failed: true, monitor_failed: false, steam_meter_failed: false}
    expect: {shutdown: false}
  - id: T3
    inputs: {level: 120000, pump_failed: false, monitor_failed: false, steam_meter_failed: true}
    expect: {shutdown: false}
  - id: T4
    inputs: {level: 120001, pump_failed: false, monitor_failed: false, steam_meter_failed: false}
    expect: {shutdown: true}
  - id: T5
    inputs: {level: 70000, pump_failed: true, monitor_failed: false, steam_meter_failed: true}
    expect: {shutdown: true}
  - id: T6
    inputs: {level: 70000, pump_failed: false, monitor_failed: true, steam_meter_failed: true}
    expect: {shutdown: true}
  - id: T7
    inputs: {level: 70000, pump_failed: false, monitor_failed: true, steam_meter_failed: false}
    expect: {shutdown: false}
"#;

pub const BOILER_ARGUMENTS: [&str; 4] =
    ["{level}", "{pump_failed:int}", "{monitor_failed:int}", "{steam_meter_failed:int}"];

/// A timeout in seconds that a responsive program never reaches, even on a loaded machine.
pub const LONG_TIMEOUT: &str = "300";
/// Increasing timeouts in seconds for tests of a hang. The next is tried only if the program started too slowly.
pub const TIMEOUTS: [&str; 4] = ["0.5", "3", "20", "120"];

/// A directory with `spec.ceg` and `suite.yaml`.
pub struct RunFixture(pub TestDirectory);

impl RunFixture {
    pub fn boiler() -> RunFixture {
        let fixture = RunFixture::new(&read_repository_file("specs/boiler.ceg"), &[]);
        fixture.0.write("suite.yaml", BOILER_SUITE);
        fixture
    }

    /// Each of `tests` is its `inputs` and its `expect`, as the content of a YAML flow mapping.
    pub fn new(spec: &str, tests: &[(&str, &str)]) -> RunFixture {
        let entries = tests
            .iter()
            .zip(1..)
            .map(|((inputs, expect), number)| format!("{{id: T{number}, inputs: {{{inputs}}}, expect: {{{expect}}}}}"));
        let directory = TestDirectory::new();
        directory.write("spec.ceg", spec);
        let entries = entries.collect::<Vec<_>>().join(",\n  ");
        directory.write("suite.yaml", format!("format: 1\nspec: spec.ceg\ntests: [{entries}]\n"));
        RunFixture(directory)
    }

    /// Returns four tests of `big = n > 2`, with `n` from 1 to 4.
    pub fn counting() -> RunFixture {
        let tests = [("n: 1", "big: false"), ("n: 2", "big: false"), ("n: 3", "big: true"), ("n: 4", "big: true")];
        RunFixture::new("input n: int\neffect big = n > 2", &tests)
    }

    pub fn run(&self, options: &[&str], program: &[&str]) -> CommandOutput {
        let separator: &[&str] = match program {
            [] => &[],
            _ if options.contains(&"--timeout") => &["--"],
            _ => &["--timeout", LONG_TIMEOUT, "--"],
        };
        self.0.run_borgen(&[&["run", "suite.yaml"], options, separator, program].concat())
    }

    /// Runs the suite against the shell `script` with `arguments`. Returns `None` without a shell.
    pub fn run_script(&self, options: &[&str], script: &str, arguments: &[&str]) -> Option<CommandOutput> {
        tool::require_tool("sh")?;
        self.0.write("program.sh", script);
        Some(self.run(options, &[&["sh", "program.sh"], arguments].concat()))
    }
}

/// Returns the verdict of each test, from the output of `--format json`.
pub fn get_verdicts(output: &CommandOutput) -> Vec<String> {
    list_test_fields(output, "verdict")
}

pub fn list_test_fields(output: &CommandOutput, key: &str) -> Vec<String> {
    output.parse_json()["tests"].as_array().unwrap().iter().map(|test| test[key].as_str().unwrap().to_owned()).collect()
}
