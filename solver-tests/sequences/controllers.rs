//! Runs the generated suites against the shipped controllers, unmodified and with each injected fault.

use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::{get_repository_path, read_repository_file};
use crate::support::tool;

/// Asserts that `file` passes its suite, and that the suite detects as many faults as docs/evidence.md states. `build`
/// compiles `file` if necessary, and returns the command that runs it.
fn assert_documented_detection(name: &str, file: &str, build: impl Fn(&TestDirectory) -> Vec<String>) {
    let read_example = |file: &str| read_repository_file(&format!("examples/{name}/{file}"));
    let (directory, code) = (TestDirectory::new(), read_example(file));
    let generated = directory
        .run_borgen(&["generate", &get_repository_path(&format!("specs/{name}.ceg")), "-o", "suite.yaml"])
        .assert_status(0);
    assert!(!generated.stderr.contains("warning"), "{}", generated.stderr);
    let run_controller = |code: &str| {
        directory.write(file, code);
        let mut command =
            directory.create_borgen_command(&["run", "suite.yaml", "--stream", "--fail-fast", "--no-spec", "--"]);
        CommandOutput::capture(command.args(build(&directory)))
    };
    run_controller(&code).assert_status(0);
    let faults: Vec<serde_json::Value> = serde_json::from_str(&read_example("faults.json")).unwrap();
    let is_missed = |fault: &&serde_json::Value| {
        let [original, faulty] = ["right", "wrong"].map(|key| fault[key].as_str().unwrap());
        assert_eq!(code.matches(original).count(), 1, "{fault}");
        !run_controller(&code.replace(original, faulty)).stdout.contains("FAILED")
    };
    let missed: Vec<_> = faults.iter().filter(is_missed).map(|fault| &fault["mistake"]).collect();
    let [fault_count, detected_count] = read_documented_counts(file);
    assert_eq!(faults.len(), fault_count);
    assert!(
        faults.len() - missed.len() >= detected_count,
        "docs/evidence.md claims {detected_count}; missed: {missed:#?}"
    );
}

/// Returns the number of faults injected into `file`, and the number that the default suite detects, from
/// docs/evidence.md.
fn read_documented_counts(file: &str) -> [usize; 2] {
    let page = read_repository_file("docs/evidence.md");
    let (_, table) = page.split_once("| Program | Seeded faults |").unwrap();
    let mut cells = table.split_once(&format!("| `{file}` | ")).unwrap().1.split(" | ");
    [(); 2].map(|()| cells.next().unwrap().parse().unwrap())
}

#[test]
fn the_sump_pump_passes_and_its_injected_faults_are_detected() {
    let Some(python) = tool::require_python(&[]) else { return };
    let command = vec![python.display().to_string(), "sump_pump.py".to_owned()];
    assert_documented_detection("sump_pump", "sump_pump.py", |_| command.clone());
}

#[test]
fn the_steam_boiler_passes_and_its_injected_faults_are_detected() {
    let Some(compiler) = tool::require_tool("cc") else { return };
    assert_documented_detection("steam_boiler", "steam_boiler.c", |directory| {
        CommandOutput::capture(directory.create_command(&compiler).args(["steam_boiler.c", "-o", "controller"]))
            .assert_status(0);
        vec![directory.get_path("controller").display().to_string()]
    });
}
