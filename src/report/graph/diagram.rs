//! A node-link diagram, independent of the output format.

use serde::Serialize;

#[derive(Debug, Clone, Default)]
pub struct Diagram {
    pub title: Option<String>,
    /// Text lines below the title.
    pub captions: Vec<String>,
    pub nodes: Vec<DiagramNode>,
    pub links: Vec<Link>,
    /// Text lines below the graph.
    pub notes: Vec<String>,
    /// Whether every link points to a later column, as in a cause-effect graph.
    pub is_layered: bool,
}

/// A text box, a circled symbol, or a text box with a symbol on its left edge.
#[derive(Debug, Clone, Default)]
pub struct DiagramNode {
    /// The CSS class, such as `cause` or `result`.
    pub kind: &'static str,
    pub symbol: Option<String>,
    pub lines: Vec<TextLine>,
    pub column: usize,
    /// Whether the node has operands that are not drawn.
    pub is_collapsed: bool,
    /// The node's value in the selected test step.
    pub badge: Option<String>,
    pub highlight: Highlight,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "style", content = "text", rename_all = "lowercase")]
pub enum TextLine {
    Name(String),
    Words(String),
    Code(String),
    /// The value of a variable in the selected test step.
    Reading(String),
}

/// The highlighting of a node or link for the selected test step.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Highlight {
    /// No test is selected.
    #[default]
    Disabled,
    /// Not on a sensitized path.
    Unsensitized,
    True,
    False,
    /// On a sensitized path, with a non-Boolean value.
    NonBoolean,
}

#[derive(Debug, Clone, Default)]
pub struct Link {
    /// `from` and `to` are indexes into `Diagram::nodes`.
    pub from: usize,
    pub to: usize,
    pub label: Option<String>,
    pub dashed: bool,
    pub arrow: bool,
    pub highlight: Highlight,
}

impl Diagram {
    pub(super) fn get_last_column(&self) -> usize {
        self.nodes.iter().map(|node| node.column).max().unwrap_or(0)
    }

    /// Returns the column difference between the endpoints of `link`, or 1 if the diagram is not layered.
    pub(super) fn get_column_span(&self, link: &Link) -> usize {
        if self.is_layered { self.nodes[link.to].column - self.nodes[link.from].column } else { 1 }
    }
}

impl TextLine {
    pub fn as_str(&self) -> &str {
        let (TextLine::Name(text) | TextLine::Words(text) | TextLine::Code(text) | TextLine::Reading(text)) = self;
        text
    }
}

impl Highlight {
    /// Returns the fill and stroke colours, for formats without a style sheet.
    pub(super) fn get_colours(self) -> Option<(&'static str, &'static str)> {
        match self {
            Highlight::Disabled | Highlight::Unsensitized => None,
            Highlight::True => Some(("#dcebff", "#0b5cc4")),
            Highlight::False => Some(("#fdebd7", "#a8500a")),
            Highlight::NonBoolean => Some(("#ebe5fb", "#5b3fb0")),
        }
    }
}

impl DiagramNode {
    /// Returns all text lines of the node, for formats that allow only one label.
    pub(super) fn format_label(&self) -> Vec<String> {
        let mut lines: Vec<String> = self.lines.iter().map(|line| line.as_str().to_owned()).collect();
        match (&self.symbol, lines.first_mut()) {
            (Some(symbol), Some(first)) => *first = format!("{symbol} {first}"),
            (Some(symbol), None) => lines.push(symbol.clone()),
            (None, _) => {}
        }
        lines.extend(self.is_collapsed.then(|| "(folded)".to_owned()));
        lines.extend(self.badge.iter().map(|badge| format!("= {badge}")));
        lines
    }
}
