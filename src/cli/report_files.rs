//! Guards the report files of `run`: paths are validated first, and a failed run leaves no stale report.

use std::path::{self, Path};

use super::console::print_message;
use super::files::{check_output_is_not_input, check_writable, describe_write_error, report_backup};
use super::status::CommandResult;
use crate::base::output;

/// Calls `run`, which writes the files at `paths` unless it fails. No path may be one of the `inputs`.
pub fn guard_report_files<'p>(
    paths: impl Iterator<Item = &'p Path>,
    inputs: impl Iterator<Item = &'p Path> + Clone,
    run: impl FnOnce() -> CommandResult,
) -> CommandResult {
    let (mut valid_paths, mut first_error) = (Vec::<&Path>::new(), None);
    for path in paths.filter(|path| *path != Path::new("-")) {
        let is_repeated =
            valid_paths.iter().any(|valid_path| path::absolute(valid_path).ok() == path::absolute(path).ok());
        match check_output_is_not_input(Some(path), inputs.clone()).and_then(|()| check_writable(Some(path))) {
            Ok(()) if is_repeated => first_error = Some(format!("{} is named for two reports", path.display()).into()),
            Ok(()) => valid_paths.push(path),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    // Remove unedited reports before the run, since `SIGKILL` allows no cleanup. Any other file needs a backup, which
    // is avoided if the run writes the same content.
    valid_paths.iter().filter(|path| output::is_unedited_output(path)).for_each(|path| remove_report(path));
    first_error.map_or_else(run, Err).inspect_err(|_| valid_paths.iter().for_each(|path| remove_report(path)))
}

fn remove_report(path: &Path) {
    // An empty file is not a report, and may be the target of a redirected `/dev/stdout`.
    if path.metadata().is_ok_and(|metadata| metadata.len() > 0) {
        match output::remove_file(path) {
            Ok(backup_path) => backup_path.iter().for_each(|backup_path| report_backup(path, backup_path)),
            Err(error) => print_message(format_args!("warning: {}", describe_write_error(path, error))),
        }
    }
}
