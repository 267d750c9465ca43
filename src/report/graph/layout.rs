//! Computes the positions of a diagram's nodes and the routes of its links.
//!
//! A *layout node* is a diagram node, or a dummy node where a link crosses a column.

use super::barycenter;
use super::dagre_layout::{self, DagreLayout, iter_offset_sources};
use super::diagram::{Diagram, DiagramNode};
use super::geometry::{Frame, Layout, Route, VerticalLayout};
use super::size::{RADIUS, measure_node};

/// Maximum number of layout nodes in a layered diagram.
const MAX_LAYOUT_NODES: usize = 500_000;
const COLUMN_GAP: f64 = 52.0;

#[derive(Debug, thiserror::Error)]
#[error(
    "the graph is too large to lay out: it has {node_count} nodes and column crossings, and the limit is {limit}; \
     draw a part with --node or --depth, or write DOT"
)]
pub struct LayoutLimitError {
    node_count: usize,
    limit: usize,
}

impl Layout {
    pub fn from_diagram(diagram: &Diagram) -> Result<Layout, LayoutLimitError> {
        let limit = if diagram.is_layered { MAX_LAYOUT_NODES } else { dagre_layout::MAX_LAYOUT_NODES };
        let node_count =
            diagram.nodes.len() + diagram.links.iter().map(|link| diagram.get_column_span(link)).sum::<usize>();
        if node_count > limit {
            return Err(LayoutLimitError { node_count, limit });
        }
        if diagram.nodes.is_empty() {
            return Ok(Layout { frames: Vec::new(), routes: Vec::new(), width: 0.0, height: 0.0 });
        }
        if !diagram.is_layered {
            return Ok(DagreLayout::new(diagram).to_layout());
        }
        let is_small = node_count + iter_offset_sources(diagram).map(|(_, offset)| offset).sum::<usize>()
            <= dagre_layout::MAX_LAYOUT_NODES;
        let vertical_layout = if is_small {
            DagreLayout::new(diagram).get_vertical_layout()
        } else {
            barycenter::compute_vertical_layout(diagram)
        };
        Ok(Layout::from_vertical_layout(diagram, vertical_layout))
    }

    /// Assigns the x coordinates, with one width for each column. Links bend only between columns, so they intersect no
    /// node.
    fn from_vertical_layout(diagram: &Diagram, vertical_layout: VerticalLayout) -> Layout {
        let sizes: Vec<(f64, f64)> = diagram.nodes.iter().map(measure_node).collect();
        let mut widths = vec![0.0_f64; diagram.get_last_column() + 1];
        for (node, (width, _)) in diagram.nodes.iter().zip(&sizes) {
            widths[node.column] = widths[node.column].max(*width);
        }
        let mut column_xs = vec![0.0];
        for (column, width) in widths.iter().enumerate() {
            column_xs.push(column_xs[column] + if *width > 0.0 { width + COLUMN_GAP } else { 0.0 });
        }
        let build_frame = |((node, (width, height)), y): ((&DiagramNode, _), _)| {
            let width = match node.column {
                _ if node.lines.is_empty() => 2.0 * RADIUS,
                column if column == 1 || node.kind == "branch" => widths[column],
                _ => width,
            };
            Frame { x: column_xs[node.column], y, width, height }
        };
        let frames: Vec<Frame> =
            diagram.nodes.iter().zip(sizes).zip(vertical_layout.node_ys).map(build_frame).collect();
        let mut out_degrees = vec![0; diagram.nodes.len()];
        diagram.links.iter().for_each(|link| out_degrees[link.from] += 1);
        let routes = diagram.links.iter().zip(&vertical_layout.crossing_ys).map(|(link, crossing_ys)| {
            let (from, first_column) = (frames[link.from], diagram.nodes[link.from].column);
            let mut path = format!("M{:.0} {:.0}", from.x + from.width, from.y);
            let (mut y, mut label) = (from.y, (0.0, 0.0));
            for (&next_y, &end) in crossing_ys.iter().chain([&frames[link.to].y]).zip(&column_xs[first_column + 1..]) {
                let (start, middle) = (end - COLUMN_GAP, end - COLUMN_GAP / 2.0);
                path += &format!("H{start:.0}C{middle:.0} {y:.0} {middle:.0} {next_y:.0} {end:.0} {next_y:.0}");
                label = match (crossing_ys.len(), out_degrees[link.from]) {
                    (1.., _) => (start - 4.0, y),
                    (_, 1) => (start + 13.0, y + (next_y - y) * 0.09),
                    _ => (middle, (y + next_y) / 2.0),
                };
                y = next_y;
            }
            Route { path, label }
        });
        Layout {
            routes: routes.collect(),
            frames,
            width: column_xs[widths.len()] - COLUMN_GAP,
            height: vertical_layout.height,
        }
    }
}
