//! Parses a suite from YAML or JSON. Scalars are deserialized as strings, because serde_yaml would round numbers.

mod cells;
mod comment_owners;
mod comments;
mod context;
mod document;
mod error;
mod events;
mod findings;
mod json;
mod json_value;
mod log;
mod note;
mod outline;
mod seeds;

use serde::de::DeserializeSeed;

use super::model::Suite;
use crate::base::source::Source;
use crate::suite::codec::Cell;
use context::ReaderContext;
use document::Document;
use error::YamlError;
pub(crate) use log::read_records;
use seeds::MapOf;

/// An error from parsing a suite.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SuiteError {
    /// The file has no `tests` key, so it is another kind of file.
    #[error("{file} is not a suite: it has no list of `tests`")]
    NotASuite {
        /// The file's name.
        file: String,
    },
    /// The file is a suite, but has a syntax or schema error.
    #[error("{file}{}: {message}", line.map_or(String::new(), |line| format!(", line {line}")))]
    Invalid {
        /// The file's name.
        file: String,
        /// The one-based line, if known.
        line: Option<usize>,
        /// A description of the error.
        message: String,
    },
}

impl Suite {
    /// Parses `source` as YAML or JSON. In the result, every step has a cell for every column and every test a unique
    /// ID.
    pub fn read(source: &Source) -> Result<Suite, SuiteError> {
        let (file, text) = (source.name().to_owned(), source.text().trim_start_matches('\u{feff}'));
        if !["tests:", "tests :", "\"tests\"", "'tests'"].iter().any(|key| text.contains(key)) {
            return Err(SuiteError::NotASuite { file });
        }
        match read_suite(&json::convert_to_yaml(text)) {
            Ok(Some(suite)) => Ok(suite),
            Ok(None) => Err(SuiteError::NotASuite { file }),
            Err(YamlError { line, message }) => Err(SuiteError::Invalid { file, line, message }),
        }
    }
}

/// Returns `None` if `text` has no key `tests`.
fn read_suite(text: &str) -> Result<Option<Suite>, YamlError> {
    let (context, mut documents) = ReaderContext::parse(text)?;
    let mut later_roots = context.outline.roots.iter().skip(1).map(|&root| context.outline.nodes[root].span);
    if let Some(span) = later_roots.find(|span| span.start < span.end) {
        let message = "a suite must be one YAML document; remove the `---` above".to_owned();
        return Err(YamlError::at_offset(text, span.start as usize, message));
    }
    let parsed = documents.next().map(|document| MapOf(&context, Document(&context)).deserialize(document));
    let Some(mut suite) = parsed.transpose().map_err(YamlError::from_serde_error)?.flatten() else { return Ok(None) };
    suite.inputs = context.inputs.take().names;
    suite.results = context.results.take().names;
    for step in suite.tests.iter_mut().flat_map(|test| &mut test.steps) {
        for (cells, width) in [(&mut step.inputs, suite.inputs.len()), (&mut step.expect, suite.results.len())] {
            context.count_omitted_values(width - cells.len()).map_err(|message| YamlError { line: None, message })?;
            cells.resize(width, Cell::Missing);
        }
    }
    comments::attach_comments(&mut suite, &context);
    suite.assign_ids();
    Ok(Some(suite))
}
