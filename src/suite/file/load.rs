//! Loads a suite and its spec from the file system.

use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::model::Suite;
use super::read::SuiteError;
use crate::base::source::{Diagnostics, ReadError, Source};
use crate::lang::spec::Spec;

/// Why a suite or its spec could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The suite file could not be read.
    #[error(transparent)]
    File(#[from] ReadError),
    /// The file is not a valid suite.
    #[error(transparent)]
    Suite(#[from] SuiteError),
    /// The spec that the suite names could not be read.
    #[error("the suite's spec is missing: {0}")]
    MissingSpec(ReadError),
    /// The spec that the suite names has errors.
    #[error(transparent)]
    Spec(#[from] Diagnostics),
}

impl Suite {
    /// Reads and parses the suite file at `path`; `-` is standard input.
    pub fn load(path: &Path) -> Result<Suite, LoadError> {
        Ok(Suite::read(&Source::read(path)?)?)
    }

    /// Resolves `self.spec` relative to the directory of `suite_path`.
    pub(crate) fn resolve_spec_path(&self, suite_path: &Path) -> Option<PathBuf> {
        Some(get_parent_directory(suite_path).join(self.spec.as_ref()?).components().collect())
    }

    /// Loads the spec from `self.spec` or `self.expression`. Returns `None` if the suite has neither.
    pub(crate) fn load_spec(&self, suite_path: &Path) -> Result<Option<Spec>, LoadError> {
        Ok(match (self.resolve_spec_path(suite_path), &self.expression) {
            (Some(path), _) => Some(Spec::from_source(Source::read(path).map_err(LoadError::MissingSpec)?)?),
            (None, Some(expression)) => Some(Spec::from_expression(expression)?),
            (None, None) => None,
        })
    }
}

fn get_parent_directory(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// Returns `spec_path` relative to the directory of `suite_path`, with `/` as the separator on every platform.
pub fn make_relative_spec_path(spec_path: &Path, suite_path: &Path) -> io::Result<String> {
    // Canonicalize first, because `..` resolves relative to a symbolic link's target.
    let canonicalize_directory = |file: &Path| Path::new(".").join(get_parent_directory(file)).canonicalize();
    let spec = canonicalize_directory(spec_path)?.join(spec_path.file_name().unwrap_or_default());
    let path = pathdiff::diff_paths(&spec, canonicalize_directory(suite_path)?).unwrap_or(spec);
    Ok(path.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
}
