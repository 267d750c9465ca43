//! Serializes a diagram in Graphviz's DOT language.

use super::diagram::Diagram;
use crate::base::source::replace_control_characters;

/// Joins `lines` into one quoted string. Graphviz interprets entities and backslashes in a label, so both are escaped.
fn quote_label<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> String {
    let escape_line = |line: T| {
        replace_control_characters(line.as_ref()).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    format!("\"{}\"", lines.into_iter().map(escape_line).collect::<Vec<_>>().join(r"\n"))
}

impl Diagram {
    pub fn to_dot(&self) -> String {
        let label = quote_label(self.title.iter().chain(&self.captions).chain(&self.notes));
        let mut lines = vec![
            format!("graph [rankdir=LR, fontname=Helvetica, label={label}]"),
            "node [fontname=Helvetica, shape=box, style=\"rounded,filled\", fillcolor=white]".to_owned(),
            "edge [fontname=Helvetica, arrowhead=none]".to_owned(),
        ];
        for (index, node) in self.nodes.iter().enumerate() {
            let mut attributes = vec![format!("label={}", quote_label(node.format_label()))];
            attributes.extend(node.lines.is_empty().then(|| "shape=circle, margin=0".to_owned()));
            attributes.extend(match node.kind {
                "result" | "next" => Some("penwidth=2".to_owned()),
                "start" => Some("width=0.1, fillcolor=black".to_owned()),
                "final" => Some("peripheries=2".to_owned()),
                "restriction" => Some("style=dashed".to_owned()),
                _ => None,
            });
            attributes.extend(
                node.highlight.get_colours().map(|(fill, line)| format!("fillcolor=\"{fill}\", color=\"{line}\"")),
            );
            lines.push(format!("n{index} [{}]", attributes.join(", ")));
        }
        for link in &self.links {
            let mut attributes: Vec<String> =
                link.label.iter().map(|text| format!("label={}", quote_label(text.lines()))).collect();
            attributes.extend(link.dashed.then(|| "style=dashed".to_owned()));
            attributes.extend(link.arrow.then(|| "arrowhead=normal".to_owned()));
            attributes.extend(link.highlight.get_colours().map(|(_, line)| format!("penwidth=3, color=\"{line}\"")));
            let attribute_list =
                if attributes.is_empty() { String::new() } else { format!(" [{}]", attributes.join(", ")) };
            lines.push(format!("n{} -> n{}{attribute_list}", link.from, link.to));
        }
        if self.is_layered {
            let causes = self.nodes.iter().enumerate().filter(|(_, node)| node.column == 1);
            lines.push(format!(
                "{{ rank=same;{} }}",
                causes.map(|(index, _)| format!(" n{index};")).collect::<String>()
            ));
        }
        format!("digraph {{\n  {}\n}}\n", lines.join("\n  "))
    }
}
