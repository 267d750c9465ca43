//! The output format and the options of an export.

use std::path::Path;

use crate::suite::file::CoverageGap;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Csv,
    Xlsx,
    Markdown,
    Pytest,
    Rust,
    C,
    Junit5,
    Gherkin,
}

impl Kind {
    /// Infers the kind from the file extension of `path`.
    pub fn from_path(path: &Path) -> Option<Kind> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "csv" => Kind::Csv,
            "xlsx" => Kind::Xlsx,
            "md" => Kind::Markdown,
            "py" => Kind::Pytest,
            "rs" => Kind::Rust,
            "c" => Kind::C,
            "java" => Kind::Junit5,
            "feature" => Kind::Gherkin,
            _ => return None,
        })
    }
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The Python module, Rust module, C file or Java class that defines the user's adapter function.
    pub adapter: Option<String>,
    /// The name of the Java test class: the stem of the output file.
    pub class: Option<String>,
    /// Why the suite is incomplete. Unless the gap is allowed, test code gets a test that fails with its message.
    pub coverage_gap: Option<CoverageGap>,
}
