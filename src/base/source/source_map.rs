//! The source files of a spec, and the mapping from generated spans to origin spans for an imported spec.

use std::sync::Arc;

use super::file::{FileId, Source, Span};

#[derive(Debug, Clone)]
pub struct SourceMap {
    /// Indexed by [`FileId`].
    files: Vec<Source>,
    /// (generated span, origin span) pairs, sorted by generated start offset, enclosing spans first.
    origins: Arc<[(Span, Span)]>,
}

impl SourceMap {
    pub fn new(main: Source) -> SourceMap {
        SourceMap { files: vec![main], origins: Arc::default() }
    }

    pub fn add_file(&mut self, source: Source) -> FileId {
        self.files.push(source);
        FileId::new(self.files.len() - 1)
    }

    /// Maps each generated span in `origins`, and its subspans, to its origin. Generated spans nest or are disjoint.
    pub fn set_origins(&mut self, mut origins: Vec<(Span, Span)>) {
        origins.sort_by_key(|(generated, _)| (generated.file, generated.start, std::cmp::Reverse(generated.end)));
        self.origins = origins.into();
    }

    /// Returns the parser's input file.
    pub fn get_main_file(&self) -> &Source {
        &self.files[FileId::MAIN.index()]
    }

    pub fn get_file(&self, file: FileId) -> &Source {
        &self.files[file.index()]
    }

    /// Returns the name of the main file, or of the origin file for an imported spec.
    pub fn get_main_name(&self) -> &str {
        self.origins.first().map_or(self.get_main_file(), |(_, origin)| self.get_file(origin.file)).name()
    }

    /// Returns `false` for a span in a file that `Spec::with_condition` added to a copy of the spec.
    pub fn contains_span(&self, span: Span) -> bool {
        span.file.index() < self.files.len()
    }

    /// Returns the origin of the innermost generated span that encloses `span`, or `span` if there is none.
    pub fn resolve_origin(&self, span: Span) -> Span {
        let count =
            self.origins.partition_point(|(generated, _)| (generated.file, generated.start) <= (span.file, span.start));
        let enclosing = self.origins[..count]
            .iter()
            .rev()
            .find(|(generated, _)| generated.file == span.file && span.end <= generated.end);
        enclosing.map_or(span, |(_, origin)| *origin)
    }

    /// Returns the text at `span`, without origin mapping.
    pub fn get_slice(&self, span: Span) -> &str {
        self.get_file(span.file).get_slice(span)
    }

    /// Returns the one-based line number of `span`, after origin mapping.
    pub fn get_line(&self, span: Span) -> usize {
        let origin = self.resolve_origin(span);
        self.get_file(origin.file).get_line_number(origin)
    }

    /// Returns the file name of `span`, after origin mapping.
    pub fn get_file_name(&self, span: Span) -> &str {
        self.get_file(self.resolve_origin(span).file).name()
    }
}
