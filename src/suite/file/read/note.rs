//! Deserializes a note: its value, and the source text that is written back.

use std::fmt;

use rustc_hash::FxHashSet;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::comment_owners::get_column;
use super::context::ReaderContext;
use super::outline::NodeKind;
use super::seeds::{Entries, ListOf, visit_node};
use crate::base::source::Span;
use crate::suite::codec::needs_escape;
use crate::suite::file::note::{Note, NoteScalar, NoteValue};

/// Reads the value of `key`, which is at the cursor.
pub(super) fn read_note<'de, A: MapAccess<'de>>(
    context: &ReaderContext<'de>,
    key: &str,
    map: &mut A,
) -> Result<Note, A::Error> {
    let key_index = context.cursor.get();
    let mut note = Note { key: key.to_owned(), value: map.next_value_seed(ValueSeed(context))?, yaml: None };
    if let Some((yaml, span)) = extract_source(context, key_index, &note) {
        note.yaml = Some(yaml);
        context.comment_owners.borrow_mut().notes.push(span);
    }
    Ok(note)
}

/// Returns the unindented source text and the span of the entry at `key_index`, if that text parses to `note` in any
/// context.
fn extract_source(context: &ReaderContext<'_>, key_index: usize, note: &Note) -> Option<(String, Span)> {
    let (text, nodes) = (context.text, &context.outline.nodes[key_index..context.outline.skip_node(key_index + 1)]);
    let (key, value) = (nodes[0], nodes[1]);
    // The counterpart of an anchor or alias may be deleted or moved. A quoted key in a flow mapping is JSON.
    let is_json = key.is_in_flow && key.kind == NodeKind::String;
    if is_json || nodes.iter().any(|node| node.has_anchor || node.kind == NodeKind::Alias) {
        return None;
    }
    let mut span = key.span.merge_with(value.span);
    let rest = &text[span.end as usize..];
    if !key.is_in_flow
        && !text[span.to_range()].ends_with('\n')
        && rest.trim_start_matches([' ', '\t']).starts_with('#')
    {
        span.end += rest.lines().next().unwrap_or_default().len() as u32;
    }
    let source = &text[span.to_range()];
    if source.contains(|character| needs_escape(character) && !matches!(character, '\t' | '\r' | '\n')) {
        return None;
    }
    let has_simple_key = text[key.span.end as usize..].starts_with(':');
    if !key.is_in_flow && has_simple_key && !source.contains(['\n', '!', '|', '>']) {
        return Some((source.trim_end_matches([' ', '\t']).to_owned(), span));
    }
    let column = if source.contains('\n') { get_column(text, span.start) } else { 0 };
    let remove_indent =
        |line: &'_ str| line[line.bytes().take(column).take_while(|&byte| byte == b' ').count()..].into();
    let yaml = source.lines().map(remove_indent).collect::<Vec<String>>().join("\n");
    // Trailing blank lines are significant only in a `|+` block scalar.
    let candidates = [yaml.trim_end_matches('\n'), &yaml];
    candidates.into_iter().find(|yaml| parses_to_note(&format!("{yaml}\n"), note)).map(|yaml| (yaml.to_owned(), span))
}

fn parses_to_note(yaml: &str, note: &Note) -> bool {
    let Ok((context, mut documents)) = ReaderContext::parse(yaml) else { return false };
    let value = documents.next().and_then(|document| ValueSeed(&context).deserialize(document).ok());
    let Some(NoteValue::Mapping(entries)) = value.filter(|_| context.outline.roots.len() == 1) else { return false };
    matches!(&entries[..], [(key, value)] if key.text == note.key && *value == note.value)
}

#[derive(Clone, Copy)]
struct ValueSeed<'c, 'de>(&'c ReaderContext<'de>);

impl ValueSeed<'_, '_> {
    fn create_scalar(self, text: &str) -> NoteScalar {
        NoteScalar { text: text.to_owned(), is_plain: self.0.is_plain() }
    }
}

impl<'de> DeserializeSeed<'de> for ValueSeed<'_, 'de> {
    type Value = NoteValue;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<NoteValue, D::Error> {
        visit_node(self.0, deserializer, self)
    }
}

impl<'de> Visitor<'de> for ValueSeed<'_, 'de> {
    type Value = NoteValue;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<NoteValue, E> {
        Ok(NoteValue::Scalar(self.create_scalar(text)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, entries: A) -> Result<NoteValue, A::Error> {
        ListOf(self.0, self).visit_seq(entries).map(NoteValue::Sequence)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<NoteValue, A::Error> {
        let (mut map, mut entries, mut seen_keys) = (Entries::new(self.0, map), Vec::new(), FxHashSet::default());
        while let Some(key) = self.0.read_key(&mut map, &mut seen_keys)? {
            // An empty plain key is null, and both formats must spell it alike.
            let key = if key.is_empty() && self.0.is_plain() { "null" } else { &key };
            entries.push((self.create_scalar(key), map.next_value_seed(self)?));
        }
        Ok(NoteValue::Mapping(entries))
    }
}
