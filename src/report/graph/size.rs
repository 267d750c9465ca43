//! Estimates the pixel sizes of text and nodes.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::diagram::{DiagramNode, TextLine};

pub(super) const RADIUS: f64 = 13.0;
pub(super) const LINE_HEIGHT: f64 = 16.0;
/// Vertical distance between two nodes in one column.
pub(super) const ROW_GAP: f64 = 16.0;
const PADDING: f64 = 10.0;

/// Returns the width of `text` in a 12 px monospace font.
pub(super) fn measure_monospace_width(text: &str) -> f64 {
    text.width() as f64 * 7.3
}

/// Returns an upper bound on the width of `text` in 12 px Arial or a metric-compatible font.
pub(super) fn measure_proportional_width(text: &str) -> f64 {
    let measure_character = |character: char| match character {
        ' ' | 'f' | 'i' | 'j' | 'l' | 'r' | 't' | '.' | ',' | '\'' | '[' | ']' | '(' | ')' => 4.1,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' => 12.2,
        _ if character.is_ascii_lowercase() || character.is_ascii_digit() => 6.7,
        _ => 9.4_f64.max(character.width().unwrap_or(0) as f64 * 6.2),
    };
    text.chars().map(measure_character).sum()
}

pub(super) fn measure_badge_width(text: &str) -> f64 {
    (measure_monospace_width(text) + 8.0).max(16.0)
}

/// Returns the offset of the text from the left edge of `node`.
pub(super) fn get_text_indent(node: &DiagramNode) -> f64 {
    if node.symbol.is_some() { 2.0 * RADIUS + 6.0 } else { PADDING }
}

/// Returns `(width, height)`.
pub(super) fn measure_node(node: &DiagramNode) -> (f64, f64) {
    let badge_width = node.badge.as_deref().map_or(0.0, measure_badge_width);
    if node.kind == "start" {
        return (10.0, 10.0);
    }
    if node.lines.is_empty() {
        return (badge_width.max(2.0 * RADIUS), 2.0 * RADIUS);
    }
    let measure_line = |line: &TextLine| {
        if let TextLine::Words(text) = line {
            measure_proportional_width(text)
        } else {
            measure_monospace_width(line.as_str())
        }
    };
    let text = node.lines.iter().map(measure_line).fold(badge_width, f64::max);
    ((get_text_indent(node) + text + PADDING).ceil(), node.lines.len() as f64 * LINE_HEIGHT + 14.0)
}
