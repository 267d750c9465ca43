//! No command overwrites a foreign or edited file without a backup.

use std::fs;

use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::tool;

/// Each command line, the file that it writes, and whether that file embeds its checksum.
const COMMANDS: [(&str, &str, bool); 23] = [
    ("export s.yaml -o out.py", "out.py", true),
    ("export s.yaml -o out.rs", "out.rs", true),
    ("export s.yaml -o out.c", "out.c", true),
    ("export s.yaml -o OutTest.java", "OutTest.java", true),
    ("export s.yaml -o out.feature", "out.feature", true),
    ("export s.yaml -o out.md", "out.md", true),
    ("export s.yaml -o out.xlsx", "out.xlsx", true),
    ("export s.yaml -o out.csv", "out.csv", false),
    ("export s.yaml --template t.j2 -o rig.xml", "rig.xml", false),
    ("run s.yaml --results results.csv --junit run.xml", "run.xml", true),
    ("run s.yaml --results results.csv --record run.jsonl", "run.jsonl", false),
    ("graph s.ceg -o out.svg", "out.svg", true),
    ("graph s.ceg -o out.dot", "out.dot", true),
    ("graph s.ceg -o out.mmd", "out.mmd", true),
    ("report s.ceg -o out.html", "out.html", true),
    ("report s.ceg -o out.json", "out.json", false),
    ("oracle door.ceg log.txt --format junit -o oracle.xml", "oracle.xml", true),
    ("oracle door.ceg log.txt --format json -o oracle.json", "oracle.json", false),
    ("oracle door.ceg --dot door.dot", "door.dot", true),
    ("oracle door.ceg --aut door.aut", "door.aut", false),
    ("generate s.ceg --format table -o table.txt", "table.txt", false),
    ("check s.ceg --smt2 claims", "claims/check-001-redundant-condition.smt2", true),
    ("man -o man", "man/borgen-run.1", true),
];

struct Workspace {
    directory: TestDirectory,
    state_directory: TestDirectory,
}

impl Workspace {
    fn new() -> Workspace {
        let workspace = Workspace { directory: TestDirectory::new(), state_directory: TestDirectory::new() };
        workspace.write_inputs(10);
        workspace
    }

    /// Every output other than the man pages depends on `limit`.
    fn write_inputs(&self, limit: u32) {
        let files = [
            ("s.ceg", format!("input x: int in [0..99] effect e = x > {limit} and x > 5")),
            (
                "s.yaml",
                format!("spec: s.ceg\ntests:\n- {{id: A{limit}, inputs: {{x: {limit}}}, expect: {{e: false}}}}"),
            ),
            ("results.csv", format!("id,e\nA{limit},false")),
            ("t.j2", format!("<limit>{limit}</limit>")),
            ("door.ceg", format!("action open{limit}, close\nsafety order = AG [open{limit}] [open{limit}] false")),
            ("log.txt", format!("run{limit}: open{limit} close")),
        ];
        files.into_iter().for_each(|(name, text)| _ = self.directory.write(name, text));
    }

    fn run(&self, command_line: &str) -> CommandOutput {
        let mut command = self.directory.create_borgen_command(&command_line.split(' ').collect::<Vec<_>>());
        CommandOutput::capture(command.env("XDG_STATE_HOME", self.state_directory.get_root()))
    }

    fn read_bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.directory.get_path(name)).unwrap_or_else(|error| panic!("cannot read {name}: {error}"))
    }

    #[track_caller]
    fn assert_no_backup(&self, command_line: &str, name: &str) {
        let result = self.run(command_line).assert_status(0);
        assert!(!result.stderr.contains("kept as"), "{command_line}: {}", result.stderr);
        assert!(!self.directory.get_path(&format!("{name}.bak")).exists(), "{command_line}");
    }

    fn list_files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.directory.get_root()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

#[test]
fn foreign_and_edited_files_are_backed_up_once_each() {
    let workspace = Workspace::new();
    for (command_line, name, _) in COMMANDS {
        for _ in 0..2 {
            workspace.directory.write(name, "handwritten");
            workspace.run(command_line).assert_status(0).assert_stderr_contains(&format!("it is kept as {name}.bak\n"));
        }
        let output = workspace.read_bytes(name);
        let mut changed = output.clone();
        changed[output.len() / 2] ^= 1;
        for (content, suffix) in [(changed, "bak2"), ([&output[..], b"appended"].concat(), "bak3")] {
            workspace.directory.write(name, &content);
            workspace
                .run(command_line)
                .assert_status(0)
                .assert_stderr_contains(&format!("it is kept as {name}.{suffix}\n"));
            assert_eq!(workspace.read_bytes(&format!("{name}.{suffix}")), content);
        }
        assert_eq!(workspace.read_bytes(&format!("{name}.bak")), b"handwritten");
    }
}

#[test]
fn unedited_output_is_replaced_silently_and_leaves_no_other_file() {
    let workspace = Workspace::new();
    COMMANDS.iter().for_each(|(command_line, name, _)| workspace.assert_no_backup(command_line, name));
    let names = workspace.list_files();
    assert_eq!(names.len(), 6 + COMMANDS.len(), "{names:?}");
    workspace.write_inputs(20);
    for (command_line, name, _) in COMMANDS {
        let previous = workspace.read_bytes(name);
        workspace.assert_no_backup(command_line, name);
        assert!(name.starts_with("man") || workspace.read_bytes(name) != previous, "{name}");
    }
    assert_eq!(workspace.list_files(), names);
}

#[test]
fn output_is_recognized_after_a_checkout_with_crlf_on_another_machine() {
    let (origin, checkout) = (Workspace::new(), Workspace::new());
    for (command_line, name, has_checksum) in COMMANDS {
        origin.run(command_line).assert_status(0);
        let content = String::from_utf8(origin.read_bytes(name));
        let content = content.map_or_else(|error| error.into_bytes(), |text| text.replace('\n', "\r\n").into());
        checkout.directory.write(name, content);
        checkout.write_inputs(if has_checksum { 20 } else { 10 });
        checkout.assert_no_backup(command_line, name);
    }
}

#[test]
fn standard_output_equals_the_file() {
    let workspace = Workspace::new();
    workspace.run("export s.yaml -o out.py").assert_status(0);
    assert_eq!(workspace.run("export s.yaml --to pytest").stdout, workspace.directory.read("out.py"));
}

#[test]
fn a_workbook_with_results_filled_in_is_backed_up() {
    let Some(python) = tool::require_python(&["openpyxl"]) else { return };
    let workspace = Workspace::new();
    workspace.run("export s.yaml -o out.xlsx").assert_status(0);
    let script = "
import openpyxl, zipfile
assert zipfile.ZipFile('out.xlsx').comment.startswith(b'borgen-checksum: ')
workbook = openpyxl.load_workbook('out.xlsx')
workbook.active['H2'] = 'passed'
workbook.save('out.xlsx')";
    CommandOutput::capture(workspace.directory.create_command(&python).args(["-c", script])).assert_status(0);
    let edited = workspace.read_bytes("out.xlsx");
    workspace.run("export s.yaml -o out.xlsx").assert_status(0).assert_stderr_contains("out.xlsx.bak");
    assert_eq!(workspace.read_bytes("out.xlsx.bak"), edited);
}

#[test]
fn an_unwritable_output_path_is_rejected() {
    let workspace = Workspace::new();
    let names = workspace.list_files();
    for path in ["missing/s.yaml", "missing/", ".", "s.ceg/s.yaml"] {
        workspace
            .run(&format!("generate s.ceg -o {path}"))
            .assert_status(2)
            .assert_stderr_contains(&format!("cannot write {path}: "));
    }
    assert_eq!(workspace.list_files(), names);
}

#[cfg(unix)]
#[test]
fn modes_are_preserved_and_symbolic_links_are_followed() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    for command_line in ["export s.yaml --to csv -o link", "generate s.ceg --fresh -o link"] {
        let workspace = Workspace::new();
        let directory = &workspace.directory;
        let get_mode = |name: &str| directory.get_path(name).metadata().unwrap().permissions().mode() & 0o777;
        symlink("target", directory.get_path("link")).unwrap();
        workspace.run(command_line).assert_status(0);
        assert_eq!(get_mode("target"), get_mode("s.ceg"));
        for (mode, backup_name) in [(0o600, "target.bak"), (0o775, "target.bak2")] {
            let path = directory.write("target", "# private\ntests: []");
            fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
            workspace.run(command_line).assert_status(0).assert_stderr_contains(backup_name);
            assert_eq!((get_mode("target"), get_mode(backup_name)), (mode, mode));
        }
        assert!(directory.get_path("link").is_symlink());
    }
}
