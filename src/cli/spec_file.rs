//! Loads the spec file of a command.

use std::path::Path;

use super::files::get_extension;
use super::status::Failure;
use crate::base::source::Source;
use crate::lang::spec::Spec;

/// Reads and parses the spec at `path`; `-` is standard input.
pub fn load_spec(path: impl AsRef<Path>) -> Result<Spec, Failure> {
    let path = path.as_ref();
    let is_suite = matches!(get_extension(Some(path)).as_deref(), Some("yaml" | "yml" | "json" | "csv"));
    Spec::from_source(Source::read(path)?).map_err(|errors| match is_suite {
        true => format!("{} looks like a suite, and this command takes a spec first", path.display()).into(),
        false => errors.into(),
    })
}
