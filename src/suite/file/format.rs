//! The file formats of a suite.

use std::path::Path;

/// The serialization format of a suite.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// YAML, which keeps comments.
    Yaml,
    /// JSON, which has the same keys.
    Json,
}

impl Format {
    /// Returns JSON if `path` has the extension `.json`, and YAML otherwise.
    pub(crate) fn from_path(path: &Path) -> Format {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
            Format::Json
        } else {
            Format::Yaml
        }
    }
}
