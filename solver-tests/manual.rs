//! Tests the manual: runs its commands, parses its specs, resolves its links, and enforces its table of imports.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use borgen::Spec;

use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::repository::{get_repository_path, read_repository_file};
use crate::support::tool::require_tool;

fn files_under(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    let paths = files_under(Path::new(&get_repository_path("docs")))
        .into_iter()
        .chain([get_repository_path("README.md").into()]);
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Returns whether the `actual` lines match `expected`, in which a line `...` matches any number of lines.
fn fits(expected: &[&str], actual: &[&str]) -> bool {
    match expected {
        [] => actual.is_empty(),
        ["...", rest @ ..] => (0..=actual.len()).any(|skipped| fits(rest, &actual[skipped..])),
        [line, rest @ ..] => actual.first() == Some(line) && fits(rest, &actual[1..]),
    }
}

/// The commands of one page run in order, in a directory with copies of `specs/` and `examples/`.
#[test]
fn every_command_in_a_console_block_prints_what_the_page_shows() {
    let (Some(shell), Some(_), Some(_)) = (require_tool("sh"), require_tool("python3"), require_tool("cvc5")) else {
        return;
    };
    let binary_directory = Path::new(env!("CARGO_BIN_EXE_borgen")).parent().unwrap().to_owned();
    let path = std::env::join_paths(
        [binary_directory].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())),
    );
    let mut command_count = 0;
    for (name, page) in pages() {
        let directory = TestDirectory::new();
        for file in ["specs", "examples"]
            .iter()
            .flat_map(|source_directory| files_under(Path::new(&get_repository_path(source_directory))))
        {
            directory
                .write(file.strip_prefix(get_repository_path("")).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
        }
        for spec in blocks(&page, "ceg") {
            if let Some((file, _)) = spec.strip_prefix("# ").and_then(|rest| rest.split_once(".ceg\n")) {
                directory.write(&format!("{file}.ceg"), spec);
            }
        }
        for block in blocks(&page, "console") {
            for exchange in format!("\n{}", block.replace("\\\n", "")).split("\n$ ").skip(1) {
                let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
                let script = format!("exec 2>&1; {command}");
                let output = CommandOutput::capture(
                    directory.create_command(&shell).args(["-c", &script]).env("PATH", path.as_ref().unwrap()),
                );
                let [expected, actual] = [expected, &output.stdout]
                    .map(|text| text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>());
                assert!(
                    matches!(output.status, Some(0 | 1)),
                    "{}: `{command}` printed:\n{}",
                    name.display(),
                    output.stdout
                );
                assert!(fits(&expected, &actual), "{}: `{command}` printed:\n{}", name.display(), output.stdout);
                command_count += 1;
            }
        }
    }
    assert!(command_count > 10, "{command_count}");
}

#[test]
fn every_spec_in_the_manual_parses() {
    let pages = pages();
    let specs: Vec<&str> = pages.iter().flat_map(|(_, page)| blocks(page, "ceg")).collect();
    specs.iter().for_each(|text| assert_eq!(Spec::parse("page", text).err().map(|errors| errors.to_string()), None));
    assert!(specs.len() > 2);
}

#[test]
fn every_link_in_the_manual_resolves_to_a_file() {
    for (name, page) in pages() {
        for target in page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let is_local = !target.is_empty() && !target.contains(':');
            assert!(!is_local || name.with_file_name(target).exists(), "{}: {target}", name.display());
        }
    }
}

/// A directory may import the ones that its row of the table names, and all that those may import. Its unit tests
/// may also import `test_support`. Only `cli` uses clap.
#[test]
fn imports_follow_the_table_of_directories() {
    let page = read_repository_file("docs/architecture.md");
    let list_names = |cell: &str| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>();
    let mut allowed: HashMap<String, Vec<String>> = HashMap::new();
    for row in page.split("\n\n").find(|part| part.starts_with("| Directory")).unwrap().lines().skip(2) {
        let cells: Vec<&str> = row.split('|').collect();
        let imports = list_names(cells[3]).into_iter().flat_map(|import| allowed[&import].clone());
        let directory = list_names(cells[1]).remove(0);
        allowed.insert(directory.clone(), imports.chain([directory]).collect());
    }
    let source = PathBuf::from(get_repository_path("src"));
    for file in files_under(&source).into_iter().filter(|file| file.parent() != Some(&source)) {
        let directory = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        if ["tests", "test_support"].contains(&directory) {
            continue;
        }
        let text = fs::read_to_string(&file).unwrap();
        assert!(directory == "cli" || !text.contains("clap::"), "{} uses clap", file.display());
        // `test_support` exists only under `cfg(test)`, so the compiler keeps it out of the product.
        for path in text.split("crate::").skip(1).filter(|path| !path.starts_with("test_support::")) {
            let import: String = path.chars().take_while(char::is_ascii_lowercase).collect();
            assert!(allowed[directory].contains(&import), "{} imports `crate::{import}`", file.display());
        }
    }
}
