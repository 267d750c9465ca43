//! Writes one SMT-LIB file for each proof obligation.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::config::MIN_FILE_NUMBER_DIGITS;
use super::obligation::ProofObligation;
use super::script::{Exporter, HEADER_PREFIX};
use crate::base::output::{self, CommentSyntax};
use crate::lang::spec::Spec;

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {source}", path.display())]
pub struct DirectoryError {
    pub path: PathBuf,
    pub source: io::Error,
}

/// Writes files named `STEM-001-KIND.smt2`, and removes the existing obligation files of `stem`, which may be stale.
/// `report_backup` receives the path and the backup path of each file that was edited or is not an obligation.
pub fn write_obligations(
    directory: &Path,
    stem: &str,
    spec: &Spec,
    obligations: &[ProofObligation],
    report_backup: impl Fn(&Path, &Path),
) -> Result<(), DirectoryError> {
    let error_at = |path: &Path| {
        let path = path.to_owned();
        |source| DirectoryError { path, source }
    };
    let remove_file = |path: &Path| {
        let backup_path = output::remove_file(path).map_err(error_at(path))?;
        backup_path.iter().for_each(|backup_path| report_backup(path, backup_path));
        Ok(())
    };
    fs::create_dir_all(directory).map_err(error_at(directory))?;
    for entry in fs::read_dir(directory).map_err(error_at(directory))? {
        let path = entry.map_err(error_at(directory))?.path();
        if is_obligation_file(&path, stem) {
            remove_file(&path)?;
        }
    }
    let (exporter, width) = (Exporter::new(spec), obligations.len().to_string().len().max(MIN_FILE_NUMBER_DIGITS));
    for (index, obligation) in obligations.iter().enumerate() {
        let path = directory.join(format!("{stem}-{:0width$}-{}.smt2", index + 1, obligation.kind));
        remove_file(&path)?;
        // Not `output::write_file`: a sync for each of thousands of files would dominate the run time.
        let mut script = Vec::new();
        let write_script = |out: &mut dyn Write| out.write_all(exporter.format_script(obligation).as_bytes());
        output::write_with_checksum(&mut script, Some(CommentSyntax::Line("; ")), write_script)
            .and_then(|()| fs::write(&path, script))
            .map_err(error_at(&path))?;
    }
    Ok(())
}

fn is_obligation_file(path: &Path, stem: &str) -> bool {
    let label =
        path.file_name().and_then(|name| name.to_str()?.strip_prefix(stem)?.strip_prefix('-')?.strip_suffix(".smt2"));
    let mut prefix = [0; HEADER_PREFIX.len()];
    label.is_some_and(|label| label.starts_with(|first: char| first.is_ascii_digit()))
        && File::open(path).and_then(|mut file| file.read_exact(&mut prefix)).is_ok()
        && prefix == HEADER_PREFIX.as_bytes()
}
