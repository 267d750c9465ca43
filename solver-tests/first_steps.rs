//! `init`, `--help`, `--version`, completions, man pages, colour and closed pipes.

use std::process::Stdio;

use crate::support::binary::run_borgen;
use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::get_repository_path;
use crate::support::tool;

fn commands() -> Vec<String> {
    let help = run_borgen(&["--help"]).assert_status(0).stdout;
    let command_lines =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = command_lines.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    let names: Vec<String> = names.filter(|name| *name != "help").map(str::to_owned).collect();
    assert!(names.iter().any(|name| name == "run"), "{help}");
    names
}

#[test]
fn the_starter_spec_generates_a_suite_and_init_overwrites_no_file() {
    let directory = TestDirectory::new();
    directory.run_borgen(&["init"]).assert_status(0).assert_stderr_contains("borgen generate spec.ceg");
    directory.run_borgen(&["generate", "spec.ceg"]).assert_status(0).assert_stdout_contains("heater_on");
    directory.run_borgen(&["check", "spec.ceg"]).assert_status(0);
    assert_eq!(directory.run_borgen(&["init", "-"]).stdout, directory.read("spec.ceg"));
    directory.write("spec.ceg", "mine");
    directory.run_borgen(&["init"]).assert_status(2).assert_stderr_contains("spec.ceg already exists");
    assert_eq!(directory.read("spec.ceg"), "mine");
}

#[test]
fn the_version_names_the_z3_in_use() {
    // Z3 gives a fourth component, which is always 0.
    let version = z3::full_version().trim_start_matches("Z3 ").trim_end_matches(".0");
    run_borgen(&["--version"]).assert_status(0).assert_stdout_contains(&format!("(Z3 {version})"));
}

#[test]
fn each_command_has_an_example_and_a_man_page() {
    let directory = TestDirectory::new();
    directory.run_borgen(&["man", "-o", "man1"]).assert_status(0);
    for command in commands() {
        let help = run_borgen(&[&command, "--help"]).assert_status(0).stdout;
        let examples = help.split_once("Example").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("borgen {command}")), "{help}");
        assert!(directory.read(&format!("man1/borgen-{command}.1")).contains(".SH SYNOPSIS"));
    }
    assert!(run_borgen(&["man"]).assert_status(0).stdout.contains(".TH borgen 1"));
}

#[test]
fn bash_completes_a_commands_options() {
    let Some(bash) = tool::require_tool("bash") else { return };
    let directory = TestDirectory::new();
    directory.write("completions", run_borgen(&["completions", "bash"]).assert_status(0).stdout);
    let script =
        ". ./completions; COMP_WORDS=(borgen run --str); COMP_CWORD=2; _borgen borgen --str run; echo $COMPREPLY";
    assert_eq!(CommandOutput::capture(directory.create_command(bash).args(["-c", script])).stdout, "--stream\n");
}

#[test]
fn no_color_turns_colour_off() {
    let directory = TestDirectory::new();
    directory.write("spec.ceg", "effect e = unknown");
    let has_colour = |no_color: &str| {
        let mut command = directory.create_borgen_command(&["generate", "spec.ceg"]);
        CommandOutput::capture(command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color))
            .assert_status(2)
            .stderr
            .contains('\x1b')
    };
    assert!(has_colour("") && !has_colour("1"));
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let boiler = get_repository_path("specs/boiler.ceg");
    for arguments in [&["generate", &boiler][..], &["completions", "zsh"], &["man"], &["init", "-"], &["--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = CommandOutput::capture(
            TestDirectory::new().create_borgen_command(arguments).stdout(writer).stderr(Stdio::piped()),
        )
        .assert_status(0);
        assert!(!output.stderr.to_lowercase().contains("pipe"), "{}", output.stderr);
    }
}

#[test]
fn a_suite_passed_as_a_spec_is_named_in_the_error() {
    let directory = TestDirectory::new();
    directory.run_borgen(&["generate", "-e", "a or b", "-o", "s.yaml"]).assert_status(0);
    directory
        .run_borgen(&["report", "s.yaml", "-o", "s.html"])
        .assert_status(2)
        .assert_stderr_contains("s.yaml looks like a suite");
}
