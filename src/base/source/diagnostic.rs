//! Diagnostics with annotated source excerpts.

use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::file::Span;
use super::source_map::SourceMap;

/// The maximum number of errors reported for one source text.
pub const MAX_ERRORS: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// Spans to underline, each with a label that may be empty. The first is the primary span.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity, message: message.into(), labels: Vec::new(), notes: Vec::new(), help: None }
    }

    pub fn new_error(message: impl Into<String>, span: Span) -> Diagnostic {
        Diagnostic::new(Severity::Error, message).with_label(span, "")
    }

    pub fn with_label(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        self.labels.push((span, text.into()));
        self
    }

    pub fn with_note(mut self, text: impl Into<String>) -> Diagnostic {
        self.notes.push(text.into());
        self
    }

    pub fn with_help(mut self, text: impl Into<String>) -> Diagnostic {
        self.help = Some(text.into());
        self
    }

    pub fn render(&self, sources: &SourceMap, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = annotate_snippets::Group::with_title(level.primary_title(&self.message));
        let labels: Vec<(Span, &str)> =
            self.labels.iter().map(|(span, text)| (sources.resolve_origin(*span), &**text)).collect();
        for (first_index, &(first_span, _)) in labels.iter().enumerate() {
            let labels_in_file = || labels.iter().enumerate().filter(|(_, (span, _))| span.file == first_span.file);
            if labels_in_file().any(|(index, _)| index < first_index) {
                continue;
            }
            // The renderer scans its entire input, so pass only the annotated lines.
            let (source, extent) = (
                sources.get_file(first_span.file),
                labels_in_file().fold(first_span, |extent, (_, label)| extent.merge_with(label.0)),
            );
            let [first_line, last_line] =
                [extent.start, extent.end].map(|start| source.get_line_number(Span { start, ..extent }));
            // A span at the end of the file is rendered on the previous line.
            let first_line = first_line.saturating_sub(1).max(1);
            let byte_range = source.get_line_range(first_line, last_line);
            let annotations = labels_in_file().map(|(index, &(span, text))| {
                let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
                kind.span(span.to_range().start - byte_range.start..span.to_range().end - byte_range.start)
                    .label((!text.is_empty()).then_some(text))
            });
            let snippet =
                Snippet::source(&source.text()[byte_range.clone()]).line_start(first_line).path(source.name());
            group = group.element(snippet.annotations(annotations));
        }
        group = group.elements(self.notes.iter().map(|note| Level::NOTE.message(note)));
        group = group.elements(self.help.iter().map(|help| Level::HELP.message(help)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }
}

/// The errors found in one source text.
#[derive(Debug, Clone)]
pub struct Diagnostics {
    pub(crate) sources: SourceMap,
    pub(crate) entries: Vec<Diagnostic>,
}

impl Diagnostics {
    /// Sorts `diagnostics` by primary span, removes duplicates, and truncates to [`MAX_ERRORS`].
    pub(crate) fn from_unsorted(sources: SourceMap, mut diagnostics: Vec<Diagnostic>) -> Diagnostics {
        let is_truncated = diagnostics.len() > MAX_ERRORS;
        diagnostics.sort_by_key(|diagnostic| diagnostic.labels.first().map(|(span, _)| *span));
        diagnostics.dedup();
        if is_truncated {
            diagnostics.truncate(MAX_ERRORS);
            diagnostics.push(Diagnostic::new(
                Severity::Note,
                format!("too many errors; only the first {MAX_ERRORS} are shown"),
            ));
        }
        Diagnostics { sources, entries: diagnostics }
    }

    /// Formats the diagnostics with source excerpts, and with ANSI escape codes if `colour` is true.
    pub fn render(&self, colour: bool) -> String {
        let rendered: Vec<String> =
            self.entries.iter().map(|diagnostic| diagnostic.render(&self.sources, colour)).collect();
        rendered.join("\n\n")
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostics {}
