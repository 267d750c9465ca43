//! Programs that crash, hang, print without limit or leave child processes.
#![cfg(unix)]

use std::fs::File;
use std::io::Read;
use std::process::Stdio;

use super::fixture::{LONG_TIMEOUT, RunFixture, TIMEOUTS, get_verdicts};
use crate::support::command::CommandOutput;
use crate::support::tool;

/// Starts a child process that keeps the FIFO `alive` open for longer than any test runs.
const WITH_CHILD: &str = "exec 3>alive; sleep 600 &";

/// Runs borgen, sends it `signal`, if any, once the child process has started, and waits until that child has exited.
fn run_until_children_die(options: &[&str], script: &str, signal: Option<&str>) -> Option<CommandOutput> {
    let fixture = RunFixture::counting();
    CommandOutput::capture(fixture.0.create_command(tool::require_tool("mkfifo")?).arg("alive")).assert_status(0);
    // While this handle is open, opening the FIFO never blocks, even if the script is killed before its first line.
    let both_ends = File::options().read(true).write(true).open(fixture.0.get_path("alive")).unwrap();
    let mut alive = File::open(fixture.0.get_path("alive")).unwrap();
    let script = format!("{WITH_CHILD} echo >&3; {script}");
    let arguments = [&["run", "suite.yaml", "--only", "T1"], options, &["--", "sh", "-c", &script]].concat();
    let borgen =
        fixture.0.create_borgen_command(&arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    if let Some(signal) = signal {
        alive.read_exact(&mut [0]).unwrap();
        CommandOutput::capture(fixture.0.create_command("sh").args(["-c", &format!("kill -{signal} {}", borgen.id())]))
            .assert_status(0);
    }
    let output = borgen.wait_with_output().unwrap().into();
    drop(both_ends);
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(alive.read_to_end(&mut Vec::new()).is_ok()));
    assert_eq!(
        receiver.recv_timeout(std::time::Duration::from_secs(120)),
        Ok(true),
        "the child process is still running after 120 s"
    );
    Some(output)
}

#[test]
fn a_hang_is_an_error_and_the_whole_process_group_is_killed() {
    for seconds in TIMEOUTS {
        let Some(output) = run_until_children_die(&["--timeout", seconds], "echo stuck >&2; wait", None) else {
            return;
        };
        if output
            .assert_status(1)
            .assert_stdout_contains("ERROR T1")
            .assert_stdout_contains("no response within")
            .stdout
            .contains("stderr   stuck")
        {
            return;
        }
    }
    panic!("no timeout in TIMEOUTS reported the standard error of the hung program");
}

#[test]
fn an_orphaned_child_is_killed_without_waiting() {
    let Some(output) = run_until_children_die(&["--timeout", LONG_TIMEOUT], "echo false", None) else { return };
    output.assert_status(0);
}

#[test]
fn children_are_killed_when_borgen_is_interrupted_or_terminated() {
    let (single, stream) = (&["--timeout", LONG_TIMEOUT][..], &["--timeout", LONG_TIMEOUT, "--stream"][..]);
    for (signal, options) in [("INT", single), ("TERM", stream), ("QUIT", single), ("HUP", stream)] {
        let Some(output) = run_until_children_die(options, "wait", Some(signal)) else { return };
        output.assert_status(130);
    }
}

#[test]
fn under_nohup_a_hangup_does_not_end_the_run() {
    let Some(nohup) = tool::require_tool("nohup") else { return };
    let fixture = RunFixture::counting();
    let program = ["sh", "-c", "kill -HUP $PPID; echo $(({n} > 2))"];
    let run = [env!("CARGO_BIN_EXE_borgen"), "run", "suite.yaml", "--timeout", LONG_TIMEOUT, "--"];
    CommandOutput::capture(fixture.0.create_command(nohup).args(run).args(program)).assert_status(0);
}

#[test]
fn a_crash_after_a_correct_result_is_an_error() {
    let script = "case $1 in 1) echo 0; exit 1;; 2) echo 0; kill -KILL $$;; 3) ;; 4) echo 1;; esac";
    let Some(output) = RunFixture::counting().run_script(&["--format", "json"], script, &["{n}"]) else { return };
    let output = output
        .assert_status(1)
        .assert_stdout_contains("exit status 1")
        .assert_stdout_contains("SIGKILL")
        .assert_stdout_contains("printed nothing");
    assert_eq!(get_verdicts(&output), ["error", "error", "error", "passed"]);
}

#[test]
fn unbounded_output_is_an_error() {
    let fixture = RunFixture::counting();
    for options in [&["--only", "T1"][..], &["--only", "T1", "--stream"]] {
        let Some(output) = fixture.run_script(options, "exec cat /dev/zero", &[]) else { return };
        output.assert_status(1).assert_stdout_contains("more than the limit of 4 MiB");
    }
}

#[test]
fn output_is_limited_to_4_mib() {
    let fixture = RunFixture::counting();
    for (length, status) in [(4 << 20, 0), ((4 << 20) + 1, 1)] {
        fixture.0.write("answer", " ".repeat(length - 2) + "0\n");
        for options in [&["--only", "T1"][..], &["--only", "T1", "--stream"]] {
            let Some(output) = fixture.run_script(options, "cat answer", &[]) else { return };
            output.assert_status(status);
        }
    }
}

#[test]
fn standard_error_is_truncated_to_its_tail_and_stripped_of_escape_sequences() {
    let script = "yes chatter | head -n 100000 >&2; printf '\\033[2Jlast words' >&2; echo 1";
    let fixture = RunFixture::counting();
    let Some(output) = fixture.run_script(&["--only", "T1"], script, &[]) else { return };
    let output = output.assert_status(1).assert_stdout_contains("           last words");
    assert!(output.stdout.len() < 2_000 && !output.stdout.contains('\x1b'));
    assert!(fixture.run_script(&["--only", "T1", "--format", "json"], script, &[]).unwrap().stdout.len() < 12_000);
}

#[test]
fn jobs_run_concurrently() {
    // Each process waits until all four have started.
    let script = "touch $1; until [ -e 1 -a -e 2 -a -e 3 -a -e 4 ]; do sleep 0.05; done; echo $(($1 > 2))";
    let Some(output) = RunFixture::counting().run_script(&["--jobs", "4"], script, &["{n}"]) else { return };
    output.assert_status(0);
}

#[test]
fn a_program_that_cannot_start_exits_2() {
    RunFixture::counting()
        .run(&[], &["./no such program"])
        .assert_status(2)
        .assert_stderr_contains("cannot start ./no such program");
}
