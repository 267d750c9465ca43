//! Serializes a diagram as SVG.

use std::fmt::{self, Write};

use minijinja::HtmlEscape;

use super::diagram::{Diagram, DiagramNode, Highlight, Link, TextLine};
use super::geometry::{Frame, Layout, Route};
use super::layout::LayoutLimitError;
use super::size::{
    LINE_HEIGHT, RADIUS, get_text_indent, measure_badge_width, measure_monospace_width, measure_proportional_width,
};
use crate::base::source::{replace_control_characters, wrap_text};

/// The style sheet for graphs, used in standalone SVG files and in the HTML report.
pub const STYLE: &str = include_str!("graph.css");

const MARGIN: f64 = 24.0;
const ARROW_MARKER: &str = r#"<marker id="arrow" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="9" markerHeight="9"
markerUnits="userSpaceOnUse" orient="auto"><path class="head" d="M0 1L10 5L0 9z"/></marker>"#;

impl Diagram {
    pub fn to_svg(&self) -> Result<String, LayoutLimitError> {
        let mut out = String::new();
        self.write_svg(&mut out, &Layout::from_diagram(self)?).expect("writing to a `String` cannot fail");
        Ok(out)
    }

    fn write_svg(&self, out: &mut String, layout: &Layout) -> fmt::Result {
        let columns = (layout.width / 6.0).clamp(60.0, 140.0) as usize;
        let wrap_lines = |class: &'static str, texts: &[String], scale: f64| -> Vec<_> {
            let lines = texts.iter().flat_map(|text| wrap_text(text, (columns as f64 / scale) as usize, true));
            lines.map(|line| (class, line, scale)).collect()
        };
        let header_lines =
            [wrap_lines("title", self.title.as_slice(), 1.45), wrap_lines("note", &self.captions, 1.0)].concat();
        let footer_lines = wrap_lines("note", &self.notes, 1.0);
        let measure_height =
            |lines: &[(&str, String, f64)]| lines.iter().map(|(_, _, scale)| 18.0 * scale).sum::<f64>();
        let get_gap = |lines: &[_]| if lines.is_empty() { 0.0 } else { 16.0 };
        let top = MARGIN + measure_height(&header_lines) + get_gap(&header_lines);
        let bottom = top + layout.height + get_gap(&footer_lines);
        let line_widths =
            header_lines.iter().chain(&footer_lines).map(|(_, line, scale)| measure_proportional_width(line) * scale);
        let (width, height) =
            (line_widths.fold(layout.width, f64::max) + 2.0 * MARGIN, bottom + measure_height(&footer_lines) + MARGIN);

        let size = format!(r#"width="{width:.0}" height="{height:.0}""#);
        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" class="graph" role="img" {size} "#)?;
        writeln!(out, r#"viewBox="0 0 {width:.0} {height:.0}">"#)?;
        writeln!(
            out,
            "<title>{}</title>",
            HtmlEscape(&replace_control_characters(self.title.as_deref().unwrap_or("Graph")))
        )?;
        writeln!(out, "<style>\n{STYLE}</style>\n<defs>{ARROW_MARKER}</defs>\n<rect class=\"paper\" {size}/>")?;
        for (mut y, lines) in [(MARGIN, header_lines), (bottom, footer_lines)] {
            for (class, line, scale) in lines {
                y += 18.0 * scale;
                write_text(out, class, (MARGIN, y - 6.0 * scale), &line)?;
            }
        }
        writeln!(out, "\n<g transform=\"translate({MARGIN} {top:.0})\">")?;
        let mut links: Vec<(&Link, &Route)> = self.links.iter().zip(&layout.routes).collect();
        links.sort_by_key(|(link, _)| link.highlight.get_colours().is_some());
        links.iter().try_for_each(|(link, route)| write_link(out, link, route))?;
        links.iter().try_for_each(|(link, route)| write_label(out, link, route, self.is_layered))?;
        self.nodes.iter().zip(&layout.frames).try_for_each(|(node, frame)| write_node(out, node, frame))?;
        writeln!(out, "</g>\n</svg>")
    }
}

fn get_highlight_class(highlight: Highlight) -> &'static str {
    match highlight {
        Highlight::Disabled => "",
        Highlight::Unsensitized => " aside",
        Highlight::True => " lit true",
        Highlight::False => " lit false",
        Highlight::NonBoolean => " lit other",
    }
}

fn write_text(out: &mut String, class: &str, (x, y): (f64, f64), text: &str) -> fmt::Result {
    write!(
        out,
        r#"<text class="{class}" x="{x:.0}" y="{y:.0}">{}</text>"#,
        HtmlEscape(&replace_control_characters(text))
    )
}

fn write_rectangle(out: &mut String, class: &str, Frame { x, y, width, height }: Frame, radius: f64) -> fmt::Result {
    let top = y - height / 2.0;
    write!(out, r#"<rect class="{class}" x="{x:.0}" y="{top:.0}" width="{width:.0}" height="{height:.0}" "#)?;
    write!(out, r#"rx="{radius}"/>"#)
}

fn write_link(out: &mut String, link: &Link, route: &Route) -> fmt::Result {
    let (dashed, arrow) =
        (if link.dashed { " dashed" } else { "" }, if link.arrow { r#" marker-end="url(#arrow)""# } else { "" });
    writeln!(out, r#"<path class="link{dashed}{}" d="{}"{arrow}/>"#, get_highlight_class(link.highlight), route.path)
}

fn write_label(out: &mut String, link: &Link, route: &Route, is_circle: bool) -> fmt::Result {
    let Some(label) = &link.label else { return Ok(()) };
    let (x, y) = route.label;
    write!(out, r#"<g class="mark{}">"#, get_highlight_class(link.highlight))?;
    if is_circle {
        write!(out, r#"<circle class="shape" cx="{x:.0}" cy="{y:.0}" r="8"/>"#)?;
        write_text(
            out,
            if label == "~" { "sign" } else { "letter" },
            (x, y + if label == "~" { 5.0 } else { 4.0 }),
            label,
        )?;
    } else {
        let height = label.lines().count() as f64 * LINE_HEIGHT;
        let width = label.lines().map(measure_monospace_width).fold(0.0, f64::max) + 6.0;
        write_rectangle(out, "paper", Frame { x: x - width / 2.0, y, width, height }, 3.0)?;
        for (index, line) in label.lines().enumerate() {
            write_text(out, "code middle", (x, y - height / 2.0 + 12.0 + index as f64 * LINE_HEIGHT), line)?;
        }
    }
    writeln!(out, "</g>")
}

fn write_node(out: &mut String, node: &DiagramNode, frame: &Frame) -> fmt::Result {
    let &Frame { x, y, width, height } = frame;
    write!(out, r#"<g class="figure {}{}">"#, node.kind, get_highlight_class(node.highlight))?;
    let inset = if node.symbol.is_some() && !node.lines.is_empty() { RADIUS } else { 0.0 };
    let body = Frame { x: x + inset, width: width - inset, ..*frame };
    let radius = if node.lines.is_empty() || node.kind == "branch" { RADIUS } else { 5.0 };
    if node.is_collapsed {
        write_rectangle(out, "shape", Frame { x: body.x - 4.0, y: y + 4.0, ..body }, radius)?;
    }
    write_rectangle(out, "shape", body, radius)?;
    if node.kind == "final" {
        write_rectangle(out, "shape", Frame { x: x + 3.0, y, width: width - 6.0, height: height - 6.0 }, radius)?;
    }
    if inset > 0.0 {
        write_rectangle(out, "shape", Frame { width: 2.0 * RADIUS, height: 2.0 * RADIUS, ..*frame }, RADIUS)?;
    }
    if let Some(symbol) = &node.symbol {
        let is_alphanumeric = symbol.chars().all(char::is_alphanumeric);
        write_text(
            out,
            if is_alphanumeric { "letter" } else { "sign" },
            (x + RADIUS, y + if is_alphanumeric { 4.0 } else { 5.0 }),
            symbol,
        )?;
    }
    for (index, line) in node.lines.iter().enumerate() {
        let class = match line {
            TextLine::Name(_) => "name",
            TextLine::Words(_) => "words",
            TextLine::Code(_) => "code",
            TextLine::Reading(_) => "reading",
        };
        write_text(
            out,
            class,
            (x + get_text_indent(node), y - height / 2.0 + 19.0 + index as f64 * LINE_HEIGHT),
            line.as_str(),
        )?;
    }
    if let Some(badge) = &node.badge {
        let (right, y, width) = (x + width + 7.0, y - height / 2.0 - 1.0, measure_badge_width(badge));
        write_rectangle(out, "tag", Frame { x: right - width, y, width, height: 16.0 }, 8.0)?;
        write_text(out, "value", (right - width / 2.0, y + 4.0), badge)?;
    }
    writeln!(out, "</g>")
}
