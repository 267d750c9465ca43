//! The files that a command names: checks of their paths, and atomic writes of its output.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::console::print_message;
use super::status::Failure;
use crate::base::output::{self, CommentSyntax};

/// Calls `write` on the file at `path`, or on standard output, where a broken pipe is not an error. A file is replaced
/// atomically, and is backed up first unless it is borgen's own unedited output.
pub fn write_output(path: Option<&Path>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    write_output_with_checksum(path, None, write)
}

/// Like [`write_output`]. With a `syntax`, appends a checksum comment that identifies the file as unedited output.
pub fn write_output_with_checksum(
    path: Option<&Path>,
    syntax: Option<CommentSyntax>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    if let Some(path) = path.filter(|path| *path != Path::new("-")) {
        let backup_path = output::write_file(path, syntax, write).map_err(|error| describe_write_error(path, error))?;
        backup_path.iter().for_each(|backup_path| report_backup(path, backup_path));
        return Ok(());
    }
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match output::write_with_checksum(&mut out, syntax, write).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Returns an error if [`write_output`] could not open `path`, so that a command can fail before it computes its
/// output.
pub fn check_writable(path: Option<&Path>) -> Result<(), Failure> {
    let Some(path) = path.filter(|path| *path != Path::new("-")) else { return Ok(()) };
    output::check_writable(path).map_err(|error| describe_write_error(path, error))
}

pub fn report_backup(path: &Path, backup_path: &Path) {
    let (path, backup_path) = (path.display(), backup_path.display());
    print_message(format_args!(
        "note: {path} was edited, or is not known as borgen's output; it is kept as {backup_path}"
    ));
}

pub fn describe_write_error(path: &Path, error: io::Error) -> Failure {
    format!("cannot write {}: {error}", path.display()).into()
}

/// Returns an error if `output` is the same file as one of `inputs`.
pub fn check_output_is_not_input<'p>(
    output: Option<&Path>,
    inputs: impl IntoIterator<Item = &'p Path>,
) -> Result<(), Failure> {
    let Some(target) = output.and_then(|path| path.canonicalize().ok()) else { return Ok(()) };
    match inputs.into_iter().find(|path| path.canonicalize().is_ok_and(|path| path == target)) {
        Some(input) => Err(format!("the output would replace {}, which is an input", input.display()).into()),
        None => Ok(()),
    }
}

/// Returns an error if more than one of `inputs` is standard input (`-`).
pub fn check_single_stdin<'p>(inputs: impl IntoIterator<Item = &'p Path>) -> Result<(), Failure> {
    match inputs.into_iter().filter(|path| *path == Path::new("-")).count() {
        0 | 1 => Ok(()),
        _ => Err("standard input (`-`) can be read only once".into()),
    }
}

/// Returns the file extension of `output` in lower case.
pub fn get_extension(output: Option<&Path>) -> Option<String> {
    Some(output?.extension()?.to_string_lossy().to_lowercase())
}
