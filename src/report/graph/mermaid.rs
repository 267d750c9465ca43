//! Serializes a diagram as a Mermaid flowchart.

use super::diagram::Diagram;
use crate::base::source::replace_control_characters;

/// Mermaid's `maxTextSize`, in UTF-16 code units, and `maxEdges`. A diagram cannot override either limit.
const MAX_TEXT_LENGTH: usize = 50_000;
const MAX_EDGE_COUNT: usize = 500;

#[derive(Debug, thiserror::Error)]
#[error(
    "Mermaid renders at most {MAX_TEXT_LENGTH} characters and {MAX_EDGE_COUNT} edges, and this graph has \
     {text_length} and {edge_count}; draw a part with --node or --depth, or write SVG or DOT"
)]
pub struct MermaidLimitError {
    text_length: usize,
    edge_count: usize,
}

/// Joins `lines` into one quoted label. Mermaid interprets HTML, Markdown, icons and formulae in a label, so ASCII
/// punctuation that could start any of them is escaped as a numeric entity.
fn quote_label<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> String {
    let escape_line = |line: T| {
        let characters: Vec<char> = replace_control_characters(line.as_ref()).trim().chars().collect();
        let is_alphanumeric_at = |index: Option<usize>| {
            index.and_then(|index| characters.get(index)).is_some_and(|neighbour| neighbour.is_alphanumeric())
        };
        let escaped = characters.iter().enumerate().map(|(index, &character)| match character {
            '_' if is_alphanumeric_at(index.checked_sub(1)) && is_alphanumeric_at(Some(index + 1)) => "_".to_owned(),
            ' ' | ',' | '?' => character.to_string(),
            _ if character.is_ascii_punctuation() => format!("#{};", u32::from(character)),
            _ => character.to_string(),
        });
        escaped.collect::<String>()
    };
    format!("\"{}\"", lines.into_iter().map(escape_line).collect::<Vec<_>>().join("<br>"))
}

impl Diagram {
    pub fn to_mermaid(&self) -> Result<String, MermaidLimitError> {
        let mut lines = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let (opening, closing) = match node.kind {
                "final" => ("(((", ")))"),
                _ if node.lines.is_empty() => ("((", "))"),
                "result" | "next" => ("[[", "]]"),
                "branch" => ("([", "])"),
                _ => ("(", ")"),
            };
            let label = if node.kind == "start" { quote_label(["start"]) } else { quote_label(node.format_label()) };
            lines.push(format!("n{index}{opening}{label}{closing}"));
            if let Some((fill, line)) = node.highlight.get_colours() {
                lines.push(format!("style n{index} fill:{fill},stroke:{line},color:#1b2430"));
            }
        }
        for link in &self.links {
            let stroke = match (link.dashed, link.highlight.get_colours().is_some(), link.arrow) {
                (true, _, true) => "-.->",
                (true, _, false) => "-.-",
                (false, true, _) => "===",
                (false, false, true) => "-->",
                (false, false, false) => "---",
            };
            let label = link.label.as_ref().map_or(String::new(), |label| format!("|{}|", quote_label(label.lines())));
            lines.push(format!("n{} {stroke}{label} n{}", link.from, link.to));
        }
        let notes: Vec<&String> = self.title.iter().chain(&self.captions).chain(&self.notes).collect();
        if notes.iter().any(|note| !replace_control_characters(note).trim().is_empty()) {
            lines.extend([format!("notes[{}]", quote_label(notes)), "style notes fill:none,stroke:none".to_owned()]);
        }
        let text = format!("flowchart LR\n  {}\n", lines.join("\n  "));
        let (text_length, edge_count) = (text.encode_utf16().count(), self.links.len());
        if text_length > MAX_TEXT_LENGTH || edge_count > MAX_EDGE_COUNT {
            return Err(MermaidLimitError { text_length, edge_count });
        }
        Ok(text)
    }
}
