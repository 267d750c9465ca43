//! Creates and builds the mutants of an example program.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

pub type Error = Box<dyn std::error::Error + Send + Sync>;

pub struct Mutant {
    pub description: String,
    pub code: String,
}

/// An entry of `faults.json`: replaces the text `right`, which occurs once in the program, with `wrong`.
#[derive(serde::Deserialize)]
struct SeededFault {
    mistake: String,
    right: String,
    wrong: String,
}

pub fn list_seeded_mutants(code: &str, faults_path: &Path) -> Result<Vec<Mutant>, Error> {
    let faults: Vec<SeededFault> = serde_json::from_str(&fs::read_to_string(faults_path)?)?;
    let inject = |SeededFault { mistake, right, wrong }| match code.matches(&right).count() {
        1 => Ok(Mutant { description: mistake, code: code.replace(&right, &wrong) }),
        count => Err(format!("`{right}` occurs {count} times in the program, not once").into()),
    };
    faults.into_iter().map(inject).collect()
}

/// Returns universalmutator's distinct mutants of the part of `code` between the two `markers`.
pub fn list_universal_mutants(file: &str, code: &str, markers: [&str; 2]) -> Result<Vec<Mutant>, Error> {
    let [Some(start), Some(end)] = markers.map(|marker| code.find(marker)) else {
        return Err(format!("{file} lacks one of {markers:?}").into());
    };
    let (logic, directory) = (&code[start..end], tempfile::tempdir()?);
    fs::write(directory.path().join(file), logic)?;
    fs::create_dir(directory.path().join("mutants"))?;
    let output =
        Command::new("mutate").args([file, "--noCheck", "--mutantDir", "mutants"]).current_dir(&directory).output();
    if !output.map_err(|error| format!("cannot run `mutate` (pip install universalmutator): {error}"))?.status.success()
    {
        return Err(format!("`mutate` failed on {file}").into());
    }
    let entries = fs::read_dir(directory.path().join("mutants"))?;
    let texts: BTreeSet<String> = entries.map(|entry| fs::read_to_string(entry?.path())).collect::<Result<_, _>>()?;
    let create_mutant = |text: String| {
        let (before, after) =
            logic.lines().zip(text.lines()).find(|(before, after)| before != after).unwrap_or_default();
        Mutant {
            description: format!("{} => {}", before.trim(), after.trim()),
            code: [&code[..start], &text, &code[end..]].concat(),
        }
    };
    Ok(texts.into_iter().map(create_mutant).collect())
}

/// Writes `code` to `source` and compiles it. Returns the command that runs it, or `None` if it does not compile.
pub fn build_program(source: &Path, code: &str) -> Result<Option<Vec<String>>, Error> {
    fs::write(source, code)?;
    let [source_path, binary] = [source, &source.with_extension("exe")].map(|path| path.display().to_string());
    let (compilation, command): (&[&str], &[&str]) = match source.extension().is_some_and(|extension| extension == "py")
    {
        true => (&["python3", "-S", "-m", "py_compile", &source_path], &["python3", "-S", &source_path]),
        false => (&["cc", "-w", &source_path, "-o", &binary], &[&binary]),
    };
    let is_built = Command::new(compilation[0]).args(&compilation[1..]).output()?.status.success();
    Ok(is_built.then(|| command.iter().map(|&word| word.to_owned()).collect()))
}
