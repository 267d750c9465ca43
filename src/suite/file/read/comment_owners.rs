//! Finds the test that a comment belongs to.

use super::outline::Comment;
use crate::base::source::Span;

/// The source spans of the suite's elements that can own a comment.
#[derive(Default)]
pub(super) struct CommentOwners {
    pub tests_key_end: u32,
    pub tests: Vec<Span>,
    /// The spans of notes that are preserved verbatim, including the comments inside them.
    pub notes: Vec<Span>,
}

/// Returns the zero-based byte column of `offset` in `text`.
pub(super) fn get_column(text: &str, offset: u32) -> usize {
    text.as_bytes()[..offset as usize].iter().rev().take_while(|&&byte| byte != b'\n').count()
}

impl CommentOwners {
    /// Returns the index of the test that contains `comment`, that it is indented under, or that follows it.
    pub(super) fn find_test(&self, text: &str, comment: &Comment) -> Option<usize> {
        let next_index = self.tests.partition_point(|test| test.start <= comment.span.start);
        let has_next = next_index < self.tests.len();
        let Some(index) = next_index.checked_sub(1) else {
            return (has_next && comment.previous_end >= self.tests_key_end && !comment.is_trailing).then_some(0);
        };
        let test = self.tests[index];
        let is_indented = || get_column(text, comment.span.start) >= get_column(text, test.start);
        if comment.span.start < test.end || comment.previous_end == test.end && (comment.is_trailing || is_indented()) {
            return Some(index);
        }
        has_next.then_some(next_index)
    }
}
