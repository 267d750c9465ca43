//! Indexes what serde_yaml does not expose: the span and style of each node, and the comments. Building the outline
//! also enforces the limits on nesting depth and alias expansion.

use rustc_hash::FxHashMap;

use super::error::YamlError;
use super::events::{Event, EventKind, EventParser};
use crate::base::source::{Span, truncate_text};

/// The maximum nesting depth of collections in a note or a log field.
const MAX_NESTING: usize = 100;
/// A test's note is three levels deep: the document, `tests` and the test.
pub(super) const MAX_DEPTH: usize = MAX_NESTING + 3;
/// The minimum limit on the number of values after alias expansion. For a larger file it is one value per byte.
const MAX_VALUES: usize = 1_000_000;
/// A scalar counts as one additional value per `BYTES_PER_VALUE` bytes.
pub(super) const BYTES_PER_VALUE: usize = 32;
/// The alias repetition limit that serde_yaml enforces.
const MAX_ALIAS_USES_PER_NODE: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NodeKind {
    /// An unquoted scalar, whose type depends on its text.
    Plain,
    String,
    Sequence,
    Mapping,
    Alias,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub kind: NodeKind,
    /// The span of a block collection ends at the end of its last entry.
    pub span: Span,
    pub has_anchor: bool,
    pub is_in_flow: bool,
    /// For an alias, the index of its target. Otherwise the index that follows the node's descendants.
    link: u32,
}

pub(super) struct Comment {
    pub span: Span,
    /// The end offset of the scalar or closing bracket that precedes the comment.
    pub previous_end: u32,
    /// Whether `previous_end` is on the comment's line.
    pub is_trailing: bool,
}

#[derive(Default)]
pub(super) struct Outline {
    /// All nodes in preorder.
    pub nodes: Vec<Node>,
    /// The index of each document's root.
    pub roots: Vec<usize>,
    pub comments: Vec<Comment>,
    /// The number of values with all aliases expanded.
    pub value_count: usize,
}

pub(super) fn get_value_limit(text: &str) -> usize {
    MAX_VALUES.max(text.len())
}

pub(super) fn describe_value_limit(text: &str) -> String {
    format!("aliases or omitted values expand this file past the limit of {} values", get_value_limit(text))
}

impl Outline {
    pub(super) fn parse(text: &str) -> Result<Outline, YamlError> {
        let (mut parser, mut builder) = (EventParser::new(text), OutlineBuilder { text, ..OutlineBuilder::default() });
        loop {
            let event = parser.read_event().map_err(|error| YamlError::from_syntax_error(error, text))?;
            let (kind, offset) = (event.kind, event.span.start as usize);
            builder.add_event(event).map_err(|message| YamlError::at_offset(text, offset, message))?;
            if kind == EventKind::StreamEnd {
                return Ok(builder.outline);
            }
        }
    }

    /// Returns the index of the alias target if node `index` is an alias, and `index` otherwise.
    pub(super) fn resolve_alias(&self, index: usize) -> usize {
        let node = &self.nodes[index];
        if node.kind == NodeKind::Alias { node.link as usize } else { index }
    }

    /// Returns the first index after the subtree of node `index`.
    pub(super) fn skip_node(&self, index: usize) -> usize {
        let node = &self.nodes[index];
        if node.kind == NodeKind::Alias { index + 1 } else { node.link as usize }
    }
}

/// The size of a node with its aliases expanded.
#[derive(Clone, Copy, Default)]
struct ExpandedSize {
    value_count: usize,
    alias_count: usize,
    height: usize,
}

struct OpenCollection {
    index: usize,
    is_flow: bool,
    anchor: Option<String>,
    size: ExpandedSize,
}

#[derive(Default)]
struct OutlineBuilder<'t> {
    text: &'t str,
    outline: Outline,
    stack: Vec<OpenCollection>,
    /// The index and size of each anchored node in the current document; `None` until the node is complete.
    anchors: FxHashMap<String, Option<(usize, ExpandedSize)>>,
    /// The end offset of the last scalar or closing bracket.
    content_end: u32,
    /// The offset up to which comments were collected.
    scanned_end: usize,
}

impl OutlineBuilder<'_> {
    fn add_event(&mut self, Event { kind, span, anchor }: Event) -> Result<(), String> {
        let index = self.outline.nodes.len();
        match kind {
            EventKind::DocumentStart => {
                self.anchors.clear();
                self.outline.roots.push(index);
            }
            EventKind::StreamEnd => self.collect_comments(self.text.len()),
            EventKind::SequenceStart { is_flow } | EventKind::MappingStart { is_flow } => {
                let is_sequence = matches!(kind, EventKind::SequenceStart { .. });
                self.add_node(if is_sequence { NodeKind::Sequence } else { NodeKind::Mapping }, span, &anchor)?;
                let size = ExpandedSize { value_count: 1, alias_count: 0, height: 1 };
                self.check_depth(size)?;
                self.stack.push(OpenCollection { index, is_flow, anchor, size });
            }
            EventKind::CollectionEnd => {
                let OpenCollection { index: start_index, anchor, size, .. } =
                    self.stack.pop().expect("libyaml's events are balanced");
                if span.start < span.end {
                    self.skip_content(span);
                }
                let node = &mut self.outline.nodes[start_index];
                (node.span.end, node.link) = (self.content_end, index as u32);
                self.finish_node(start_index, anchor, size)?;
            }
            EventKind::Alias => {
                let name = anchor.unwrap_or_default();
                let (target, size) = match self.anchors.get(&name) {
                    Some(Some(target)) => *target,
                    Some(None) => {
                        return Err(format!("the alias `*{}` is inside its own anchor", truncate_text(&name)));
                    }
                    None => {
                        return Err(format!(
                            "undefined alias `*{0}`: no `&{0}` before this line",
                            truncate_text(&name)
                        ));
                    }
                };
                self.check_depth(size)?;
                self.add_node(NodeKind::Alias, span, &None)?;
                self.outline.nodes[index].link = target as u32;
                self.skip_content(span);
                self.finish_node(
                    index,
                    None,
                    ExpandedSize { alias_count: size.alias_count.saturating_add(1), ..size },
                )?;
            }
            EventKind::PlainScalar | EventKind::StringScalar | EventKind::BlockScalar => {
                let is_plain = kind == EventKind::PlainScalar;
                self.add_node(if is_plain { NodeKind::Plain } else { NodeKind::String }, span, &anchor)?;
                if kind == EventKind::BlockScalar {
                    // The header line may end with a comment.
                    let header = self.text[span.to_range()].lines().next().unwrap_or_default();
                    self.collect_comments(span.start as usize + header.len());
                }
                self.skip_content(span);
                let value_count = 1 + span.to_range().len() / BYTES_PER_VALUE;
                self.finish_node(index, anchor, ExpandedSize { value_count, ..ExpandedSize::default() })?;
            }
        }
        Ok(())
    }

    fn add_node(&mut self, kind: NodeKind, span: Span, anchor: &Option<String>) -> Result<(), String> {
        // serde_yaml resolves aliases to the wrong nodes after a duplicate anchor.
        if let Some(name) = anchor
            && self.anchors.insert(name.clone(), None).is_some()
        {
            return Err(format!("duplicate anchor `&{}`; anchor names must be unique", truncate_text(name)));
        }
        let is_in_flow = self.stack.last().is_some_and(|parent| parent.is_flow);
        let link = self.outline.nodes.len() as u32 + 1;
        self.outline.nodes.push(Node { kind, span, has_anchor: anchor.is_some(), is_in_flow, link });
        Ok(())
    }

    fn check_depth(&self, size: ExpandedSize) -> Result<(), String> {
        if self.stack.len() + size.height > MAX_DEPTH {
            return Err(format!("lists and mappings may nest at most {MAX_NESTING} deep"));
        }
        Ok(())
    }

    /// Adds `size` of the complete node `index` to its parent's size, or checks the limits if the node is a root.
    fn finish_node(&mut self, index: usize, anchor: Option<String>, size: ExpandedSize) -> Result<(), String> {
        self.anchors.extend(anchor.map(|name| (name, Some((index, size)))));
        if let Some(OpenCollection { size: parent, .. }) = self.stack.last_mut() {
            parent.value_count = parent.value_count.saturating_add(size.value_count);
            parent.alias_count = parent.alias_count.saturating_add(size.alias_count);
            parent.height = parent.height.max(size.height + 1);
            return Ok(());
        }
        if size.alias_count > MAX_ALIAS_USES_PER_NODE * (self.outline.nodes.len() - index) {
            let limit = MAX_ALIAS_USES_PER_NODE;
            return Err(format!(
                "alias expansion is past the limit of {limit} repetitions per node; replace the aliases with their values"
            ));
        }
        self.outline.value_count = self.outline.value_count.saturating_add(size.value_count);
        if self.outline.value_count > get_value_limit(self.text) {
            return Err(describe_value_limit(self.text));
        }
        Ok(())
    }

    fn skip_content(&mut self, span: Span) {
        self.collect_comments(span.start as usize);
        (self.content_end, self.scanned_end) = (span.end, self.scanned_end.max(span.end as usize));
    }

    /// Collects the comments between `scanned_end` and `end`. Outside scalars, every `#` starts a comment.
    fn collect_comments(&mut self, end: usize) {
        let bytes = self.text.as_bytes();
        while let Some(distance) = bytes.get(self.scanned_end..end).and_then(|gap| memchr::memchr(b'#', gap)) {
            let start = self.scanned_end + distance;
            // A block scalar's span includes its last line break.
            let since_content = &bytes[(self.content_end as usize).saturating_sub(1)..start];
            let is_trailing = self.content_end > 0 && memchr::memrchr(b'\n', since_content).is_none();
            self.scanned_end = memchr::memchr(b'\n', &bytes[start..end]).map_or(end, |length| start + length);
            let span = Span::new(start, self.scanned_end);
            self.outline.comments.push(Comment { span, previous_end: self.content_end, is_trailing });
        }
    }
}
