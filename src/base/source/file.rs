//! Source files and byte spans.

use std::borrow::Cow;
use std::sync::Arc;

use super::unicode::normalize_unicode;
use crate::base::arena::index_type;

index_type!(
    /// An index into the files of a `SourceMap`.
    #[derive(Default)]
    pub FileId
);

impl FileId {
    pub const MAIN: FileId = FileId::new(0);
}

/// A range of bytes in a [`Source`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Returns a span of the main file.
    pub fn new(start: usize, end: usize) -> Span {
        Span { file: FileId::MAIN, start: start as u32, end: end as u32 }
    }

    /// Returns the smallest span that covers `self` and `other`, or `self` if they are in different files.
    pub fn merge_with(self, other: Span) -> Span {
        if self.file != other.file {
            return self;
        }
        Span { start: self.start.min(other.start), end: self.end.max(other.end), ..self }
    }

    pub fn to_range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A source text with its display name. Reference-counted, so cloning is cheap.
#[derive(Debug, Clone)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
    line_starts: Arc<[u32]>,
}

impl Source {
    /// Replaces each lone carriage return in `text` with a line feed, which preserves byte offsets.
    pub fn new(name: &str, text: &str) -> Source {
        let mut text = Cow::from(text);
        let is_lone_cr = |&offset: &usize| text.as_bytes().get(offset + 1) != Some(&b'\n');
        for offset in memchr::memchr_iter(b'\r', text.as_bytes()).filter(is_lone_cr).collect::<Vec<_>>() {
            text.to_mut().replace_range(offset..=offset, "\n");
        }
        let line_offsets = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset as u32 + 1);
        Source { name: name.into(), line_starts: std::iter::once(0).chain(line_offsets).collect(), text: text.into() }
    }

    /// Applies `normalize_unicode` to the text.
    pub(crate) fn into_normalized(self) -> Source {
        match normalize_unicode(&self.text) {
            Cow::Borrowed(_) => self,
            Cow::Owned(text) => Source::new(&self.name, &text),
        }
    }

    /// Returns the name that diagnostics use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the text, with each lone carriage return replaced by a line feed.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn get_slice(&self, span: Span) -> &str {
        &self.text[span.to_range()]
    }

    /// Returns the byte range of the one-based lines `first_line..=last_line`.
    pub(super) fn get_line_range(&self, first_line: usize, last_line: usize) -> std::ops::Range<usize> {
        self.line_starts[first_line - 1] as usize
            ..self.line_starts.get(last_line).map_or(self.text.len(), |&end| end as usize)
    }

    /// Returns the one-based line number at which `span` starts.
    pub(crate) fn get_line_number(&self, span: Span) -> usize {
        self.line_starts.partition_point(|&start| start <= span.start)
    }
}
