//! With exit status 2, the report is well-formed and never shows success.

use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::tool;

fn make_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write("door.ceg", "action request, grant, deny safety answered = AG [request] <grant | deny> true");
    directory.write("broken.ceg", "action request safety answered = AG [");
    directory.write("right.txt", "request grant\n");
    directory.write("runs.txt", "request grant\nrequest \"<bogus&\u{fffe}>\n");
    directory
}

/// Spec, log, number of runs checked before the error, and a substring of the error message.
const FAILURES: [(&str, &str, usize, &str); 3] = [
    ("door.ceg", "runs.txt", 1, "runs.txt, line 2"),
    ("door.ceg", "absent.txt", 0, "absent.txt"),
    ("broken.ceg", "right.txt", 0, "broken.ceg"),
];

#[test]
fn json_has_the_checked_runs_and_the_error() {
    let directory = make_directory();
    for (spec, log, run_count, message) in FAILURES {
        let report = directory
            .run_borgen(&["oracle", spec, log, "--format", "json"])
            .assert_status(2)
            .assert_stderr_contains(message)
            .parse_json();
        assert_eq!(report["runs"].as_array().unwrap().len(), run_count);
        assert!(report["error"].as_str().unwrap().contains(message) && report.get("summary").is_none(), "{report}");
    }
}

#[test]
fn junit_has_an_error_and_replaces_an_earlier_pass() {
    let Some(python) = tool::require_python(&[]) else { return };
    let directory = make_directory();
    let script = "import xml.etree.ElementTree as t
root = t.parse('out.xml').getroot()
print(root.get('tests'), root.get('errors'), [error.get('message') for error in root.iter('error')])";
    for (spec, log, run_count, message) in FAILURES {
        directory
            .run_borgen(&["oracle", "door.ceg", "right.txt", "--format", "junit", "-o", "out.xml"])
            .assert_status(0);
        directory.run_borgen(&["oracle", spec, log, "--format", "junit", "-o", "out.xml"]).assert_status(2);
        let parsed = CommandOutput::capture(directory.create_command(&python).args(["-X", "utf8", "-c", script]))
            .assert_status(0);
        parsed.assert_stdout_contains(&format!("{} 1 [", run_count + 1)).assert_stdout_contains(message);
    }
}

#[test]
fn a_text_file_ends_with_the_error() {
    let directory = make_directory();
    for (spec, log, _, message) in FAILURES {
        directory.run_borgen(&["oracle", "door.ceg", "right.txt", "-o", "out.txt"]).assert_status(0);
        directory.run_borgen(&["oracle", spec, log, "-o", "out.txt"]).assert_status(2);
        let report = directory.read("out.txt");
        assert!(report.split_once("error: ").is_some_and(|(_, error)| error.contains(message)), "{report}");
    }
}
