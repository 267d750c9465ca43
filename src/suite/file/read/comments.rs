//! Assigns each comment to a test or to the suite.

use super::context::ReaderContext;
use crate::suite::codec::needs_escape;
use crate::suite::file::model::Suite;

pub(super) fn attach_comments(suite: &mut Suite, context: &ReaderContext<'_>) {
    let mut owners = context.comment_owners.take();
    owners.notes.sort_unstable();
    for comment in &context.outline.comments {
        let earlier_notes = &owners.notes[..owners.notes.partition_point(|note| note.start <= comment.span.start)];
        if earlier_notes.last().is_some_and(|note| comment.span.start < note.end) {
            continue;
        }
        let comments = match owners.find_test(context.text, comment) {
            Some(index) => &mut suite.tests[index].comments,
            None => &mut suite.comments,
        };
        let text = context.text[comment.span.to_range()].trim_end();
        comments.push(text.replace(|character| character != '\t' && needs_escape(character), " "));
    }
}
