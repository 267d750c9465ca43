//! The suite file that an update replaces. Invariant: user-written content is kept or backed up.

use std::io;
use std::path::{Path, PathBuf};

use crate::base::output::{self, StagedFile};
use crate::base::source::{self, ReadError, Source};
use crate::suite::file::{Format, Suite, SuiteError};

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{0}\nIt was left as it is. Pass --fresh to replace it, with a backup.")]
    Refused(String),
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    #[error("{0} changed while tests were generated, and was left as it is; run the command again")]
    Changed(String),
    #[error("cannot write {0}: {1}")]
    Unwritable(String, io::Error),
}

pub struct SuiteFile {
    path: PathBuf,
    /// The content on which the update is based.
    bytes: Vec<u8>,
    /// Whether the new file will lack content that the user may have written.
    needs_backup: bool,
    /// The fingerprint of findings that may have been edited. They are lost unless the update yields the same ones.
    edited_findings: Option<String>,
}

impl SuiteFile {
    /// Opens `path`, which may not exist, and returns the suite in it, if any. `format` is the format that will be
    /// written. With `fresh`, no suite is returned and any file may be replaced.
    pub fn open(path: &Path, format: Format, fresh: bool) -> Result<(SuiteFile, Option<Suite>), FileError> {
        let bytes = read_content(path)?;
        let mut file = SuiteFile { path: path.to_owned(), bytes, needs_backup: false, edited_findings: None };
        if file.bytes.trim_ascii().is_empty() {
            return Ok((file, None));
        }
        let name = source::get_display_name(path);
        let read =
            source::decode_text(&file.bytes).map_err(|reason| format!("cannot read {name} as a suite: {reason}"));
        let read = read
            .and_then(|text| Ok((Suite::read(&Source::new(&name, &text)).map_err(|error| error.to_string())?, text)));
        if fresh {
            file.needs_backup = match read {
                Ok((suite, text)) => suite.is_edited(&text),
                Err(_) => !output::is_unedited_output(path),
            };
            return Ok((file, None));
        }
        let (suite, text) = read.map_err(FileError::Refused)?;
        file.needs_backup = !suite.preserves_tokens(&text, format);
        file.edited_findings = suite.hash_edited_findings();
        Ok((file, Some(suite)))
    }

    /// Refuses a path that holds a suite, valid or not, as the destination of a decision table.
    pub fn check_not_suite(path: &Path) -> Result<(), FileError> {
        let (name, bytes) = (source::get_display_name(path), read_content(path)?);
        match source::decode_text(&bytes).map(|text| Suite::read(&Source::new(&name, &text))) {
            Err(_) | Ok(Err(SuiteError::NotASuite { .. })) => Ok(()),
            _ if output::is_unedited_output(path) => Ok(()),
            _ => Err(FileError::Refused(format!("{name} is a suite, and a table would replace it"))),
        }
    }

    /// Replaces the file unless it has changed since it was opened, and returns the path of its backup.
    pub fn replace(&self, suite: &Suite, format: Format) -> Result<Option<PathBuf>, FileError> {
        let to_file_error = |error| FileError::Unwritable(source::get_display_name(&self.path), error);
        let staged = StagedFile::create(&self.path, |out| suite.write_document(out, format)).map_err(to_file_error)?;
        let Some(staged) = staged else { return Ok(None) };
        if read_content(&self.path)? != self.bytes {
            return Err(FileError::Changed(source::get_display_name(&self.path)));
        }
        let loses_findings = self.edited_findings.is_some() && self.edited_findings != suite.fingerprint;
        staged.commit(self.needs_backup || loses_findings).map_err(to_file_error)
    }
}

/// Empty for a path that is no regular file: reading a FIFO or a terminal would block.
fn read_content(path: &Path) -> Result<Vec<u8>, ReadError> {
    if path.is_file() { source::read_bytes(path) } else { Ok(Vec::new()) }
}
