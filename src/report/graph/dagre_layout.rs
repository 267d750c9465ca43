//! Layered layout of a small diagram by dagre. It produces few edge crossings, in time quadratic in the node count.

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, GraphLabel, LayoutOptions, NodeLabel, RankDir, Ranker};

use super::diagram::{Diagram, Link};
use super::geometry::{Frame, Layout, Point, Route, VerticalLayout};
use super::size::{LINE_HEIGHT, ROW_GAP, measure_monospace_width, measure_node};

/// Maximum number of layout nodes that are passed to dagre.
pub(super) const MAX_LAYOUT_NODES: usize = 1_000;

pub(super) struct DagreLayout<'p> {
    diagram: &'p Diagram,
    graph: Graph<NodeLabel, EdgeLabel>,
}

impl<'p> DagreLayout<'p> {
    pub fn new(diagram: &'p Diagram) -> DagreLayout<'p> {
        DagreLayout { diagram, graph: run_dagre(diagram) }
    }

    /// Returns the y coordinates for a layered diagram.
    pub fn get_vertical_layout(&self) -> VerticalLayout {
        // Counted from the link's target, dagre returns one point for each crossed column and one between columns.
        let crossing_ys = self.iter_edges().map(|(link, edge)| {
            let get_y =
                |distance: usize| edge.points.get(2 * distance).or(edge.points.last()).map_or(0.0, |point| point.y);
            (1..self.diagram.get_column_span(link)).rev().map(get_y).collect()
        });
        let node_ys = self.iter_frames().map(|frame| frame.y).collect();
        VerticalLayout { node_ys, crossing_ys: crossing_ys.collect(), height: self.get_size().1 }
    }

    /// Returns the complete layout, for a diagram with cycles.
    pub fn to_layout(&self) -> Layout {
        let ((width, height), routes) =
            (self.get_size(), self.iter_edges().map(|(link, edge)| build_spline_route(link, edge)));
        Layout { frames: self.iter_frames().collect(), routes: routes.collect(), width, height }
    }

    fn get_size(&self) -> (f64, f64) {
        self.graph.graph_label::<GraphLabel>().map_or((0.0, 0.0), |label| (label.width, label.height))
    }

    fn iter_frames(&self) -> impl Iterator<Item = Frame> {
        (0..self.diagram.nodes.len()).map(|index| {
            let node = self.graph.node(&index.to_string()).expect("dagre preserves every node");
            let (x, y) = (node.x.unwrap_or(0.0) - node.width / 2.0, node.y.unwrap_or(0.0));
            Frame { x, y, width: node.width, height: node.height }
        })
    }

    fn iter_edges(&self) -> impl Iterator<Item = (&Link, &EdgeLabel)> {
        self.diagram.links.iter().enumerate().map(|(index, link)| {
            let [from, to] = get_endpoint_ids(self.diagram, link);
            (link, self.graph.edge(&from, &to, Some(&index.to_string())).expect("dagre preserves every edge"))
        })
    }
}

/// Yields the index of each node that has no incoming link and is not in the first column, with its column offset.
pub(super) fn iter_offset_sources(diagram: &Diagram) -> impl Iterator<Item = (usize, usize)> {
    let first_column = diagram.nodes.iter().map(|node| node.column).min().unwrap_or(0);
    let mut offsets: Vec<usize> = diagram.nodes.iter().map(|node| node.column - first_column).collect();
    diagram.links.iter().for_each(|link| offsets[link.to] = 0);
    offsets.into_iter().enumerate().filter(|(_, offset)| *offset > 0)
}

/// Returns the dagre IDs of the endpoints of `link`. A layered diagram is reversed, which gives fewer crossings.
fn get_endpoint_ids(diagram: &Diagram, link: &Link) -> [String; 2] {
    if diagram.is_layered { [link.to, link.from] } else { [link.from, link.to] }.map(|end| end.to_string())
}

fn run_dagre(diagram: &Diagram) -> Graph<NodeLabel, EdgeLabel> {
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: false });
    for (index, node) in diagram.nodes.iter().enumerate() {
        let (width, height) = measure_node(node);
        graph.set_node(index.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
    }
    for (index, link) in diagram.links.iter().enumerate() {
        let iter_label_lines = || link.label.iter().flat_map(|label| label.lines()).filter(|_| !diagram.is_layered);
        let edge = EdgeLabel {
            minlen: diagram.get_column_span(link) as i32,
            width: iter_label_lines().map(|line| measure_monospace_width(line) + 8.0).fold(0.0, f64::max),
            height: iter_label_lines().count() as f64 * LINE_HEIGHT,
            labelpos: LabelPos::Center,
            ..EdgeLabel::default()
        };
        let [from, to] = get_endpoint_ids(diagram, link);
        graph.set_edge(from, to, Some(edge), Some(&index.to_string()));
    }
    // `LongestPath` assigns all sinks the same rank, so an empty sink node keeps each offset source in its column.
    for (index, offset) in iter_offset_sources(diagram) {
        graph.set_node(format!("end{index}"), Some(NodeLabel::default()));
        let edge = EdgeLabel { minlen: offset as i32, labelpos: LabelPos::Center, ..EdgeLabel::default() };
        graph.set_edge(index.to_string(), format!("end{index}"), Some(edge), None);
    }
    let options = LayoutOptions {
        rankdir: RankDir::LR,
        nodesep: if diagram.is_layered { ROW_GAP } else { 40.0 },
        edgesep: ROW_GAP,
        ranker: if diagram.is_layered { Ranker::LongestPath } else { Ranker::NetworkSimplex },
        tie_keep_first: true,
        ..LayoutOptions::default()
    };
    // dagre recurses along paths, whose length is at most `MAX_LAYOUT_NODES`.
    stacker::grow(32 << 20, || dagre::layout(&mut graph, Some(options)));
    graph
}

/// Builds a cubic Bézier spline through dagre's points, which include the label position. Interior tangents are
/// horizontal, except in a self-loop.
fn build_spline_route(link: &Link, edge: &EdgeLabel) -> Route {
    let points: Vec<Point> = edge.points.iter().map(|point| (point.x, point.y)).collect();
    let get_tangent = |index: usize| {
        let (previous, next) = (points[index.saturating_sub(1)], points[(index + 1).min(points.len() - 1)]);
        if link.from == link.to || index == 0 || index + 1 == points.len() {
            return ((next.0 - previous.0) / 6.0, (next.1 - previous.1) / 6.0);
        }
        let min_distance = (points[index].0 - previous.0).abs().min((next.0 - points[index].0).abs());
        (min_distance.copysign(next.0 - previous.0) / 2.0, 0.0)
    };
    let mut path = points.first().map_or(String::new(), |(x, y)| format!("M{x:.0} {y:.0}"));
    for index in 1..points.len() {
        let ([(x, y), (end_x, end_y)], start_tangent, end_tangent) =
            ([points[index - 1], points[index]], get_tangent(index - 1), get_tangent(index));
        let controls =
            [x + start_tangent.0, y + start_tangent.1, end_x - end_tangent.0, end_y - end_tangent.1, end_x, end_y];
        path += &format!("C{}", controls.map(|coordinate| format!("{coordinate:.0}")).join(" "));
    }
    Route { path, label: (edge.x.unwrap_or(0.0), edge.y.unwrap_or(0.0)) }
}
