//! The shared state of the YAML reader: the outline, the current node, and the columns read so far.

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::comment_owners::CommentOwners;
use super::error::YamlError;
use super::outline::{MAX_DEPTH, Node, NodeKind, Outline, describe_value_limit, get_value_limit};
use crate::suite::codec::is_yaml_null;

/// The minimum input size at which the outline is built concurrently with serde_yaml's parse.
const MIN_PARALLEL_BYTES: usize = 1 << 18;

pub(super) struct ReaderContext<'de> {
    pub text: &'de str,
    pub outline: Outline,
    /// The index of the node that serde_yaml deserializes next, or of the scalar that it has just deserialized.
    pub cursor: Cell<usize>,
    remaining_values: Cell<usize>,
    pub inputs: RefCell<ColumnNames>,
    pub results: RefCell<ColumnNames>,
    pub ids: RefCell<FxHashSet<String>>,
    pub comment_owners: RefCell<CommentOwners>,
}

/// Fails if `text` has a no-break space after a colon, which makes YAML parse a key and its value as one scalar.
pub(super) fn check_colon(text: &str) -> Result<(), String> {
    if text.contains(":\u{a0}") {
        Err("a colon is followed by a no-break space (U+00A0); replace it with a space".to_owned())
    } else {
        Ok(())
    }
}

/// Interns column names in order of first occurrence.
#[derive(Default)]
pub(super) struct ColumnNames {
    pub names: Vec<String>,
    indexes: FxHashMap<String, usize>,
}

impl ColumnNames {
    pub(super) fn intern_name(&mut self, name: &str) -> usize {
        self.indexes.get(name).copied().unwrap_or_else(|| {
            self.indexes.insert(name.to_owned(), self.names.len());
            self.names.push(name.to_owned());
            self.names.len() - 1
        })
    }
}

/// Whether the bracket depth of `text` exceeds `MAX_DEPTH`. serde_yaml is quadratic in the depth and cannot be
/// cancelled, so it must not start before the outline has checked such a text.
fn may_nest_deeply(text: &str) -> bool {
    let mut depth = 0_usize;
    text.bytes().any(|byte| {
        depth = (depth + usize::from(matches!(byte, b'[' | b'{'))).saturating_sub(matches!(byte, b']' | b'}').into());
        depth > MAX_DEPTH
    })
}

impl<'de> ReaderContext<'de> {
    /// Returns the context, and a deserializer for each of the outline's roots.
    pub(super) fn parse(
        text: &'de str,
    ) -> Result<(ReaderContext<'de>, impl Iterator<Item = serde_yaml::Deserializer<'de>>), YamlError> {
        let mut documents = serde_yaml::Deserializer::from_str(text).peekable();
        let outline = if text.len() < MIN_PARALLEL_BYTES || may_nest_deeply(text) {
            Outline::parse(text)?
        } else {
            std::thread::scope(|scope| {
                let outline = scope.spawn(|| Outline::parse(text));
                documents.peek();
                outline.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })?
        };
        let documents = documents.take(outline.roots.len());
        let context = ReaderContext {
            text,
            remaining_values: Cell::new(get_value_limit(text) - outline.value_count),
            outline,
            cursor: Cell::new(0),
            inputs: RefCell::default(),
            results: RefCell::default(),
            ids: RefCell::default(),
            comment_owners: RefCell::default(),
        };
        Ok((context, documents))
    }

    /// Charges `count` omitted values against the value limit, because each one is allocated as a cell.
    pub(super) fn count_omitted_values(&self, count: usize) -> Result<(), String> {
        let remaining = self.remaining_values.get().checked_sub(count);
        remaining.map(|remaining| self.remaining_values.set(remaining)).ok_or_else(|| describe_value_limit(self.text))
    }

    /// Returns the node at the cursor, without resolving an alias.
    pub(super) fn get_node(&self) -> Node {
        self.outline.nodes[self.cursor.get()]
    }

    /// Returns the kind of the node at the cursor, after resolving an alias.
    pub(super) fn get_kind(&self) -> NodeKind {
        self.outline.nodes[self.outline.resolve_alias(self.cursor.get())].kind
    }

    pub(super) fn is_plain(&self) -> bool {
        self.get_kind() == NodeKind::Plain
    }

    /// Whether `text`, the scalar at the cursor, is YAML's null.
    pub(super) fn is_null(&self, text: &str) -> bool {
        self.is_plain() && is_yaml_null(text)
    }
}
