//! Barycenter heuristic for the y coordinates of a large layered diagram, in O(n log n) time (Sugiyama, Tagawa and
//! Toda, 1981).
//!
//! Each sweep sorts a column by the weighted mean y of each node's neighbours in the previous column, and then removes
//! overlaps with minimal displacement. Invariant: after a sweep, nodes of one column are at least `ROW_GAP` apart.

use super::diagram::Diagram;
use super::geometry::VerticalLayout;
use super::size::{ROW_GAP, measure_node};

/// Even, so that the first sweep runs from the results to the causes, and the last one centres each gate on its
/// operands.
const SWEEP_COUNT: usize = 4;

/// A diagram node, or a dummy node where a link crosses a column.
#[derive(Default)]
struct LayoutNode {
    y: f64,
    height: f64,
    /// Indexes of the adjacent nodes in the next column and in the previous column.
    neighbours: [Vec<usize>; 2],
}

pub(super) fn compute_vertical_layout(diagram: &Diagram) -> VerticalLayout {
    let (mut nodes, mut columns) = (Vec::new(), vec![Vec::new(); diagram.get_last_column() + 1]);
    for diagram_node in &diagram.nodes {
        columns[diagram_node.column].push(nodes.len());
        nodes.push(LayoutNode { height: measure_node(diagram_node).1, ..LayoutNode::default() });
    }
    let mut dummy_ranges = Vec::new();
    for link in &diagram.links {
        let first = nodes.len();
        for column in &mut columns[diagram.nodes[link.from].column + 1..diagram.nodes[link.to].column] {
            column.push(nodes.len());
            nodes.push(LayoutNode::default());
        }
        let (dummies, mut previous) = (first..nodes.len(), link.from);
        for next in dummies.clone().chain([link.to]) {
            nodes[previous].neighbours[0].push(next);
            nodes[next].neighbours[1].push(previous);
            previous = next;
        }
        dummy_ranges.push(dummies);
    }
    for sweep in 0..SWEEP_COUNT {
        columns.reverse();
        columns.iter_mut().for_each(|column| position_column(&mut nodes, column, sweep % 2));
    }
    let top = nodes.iter().map(|node| node.y - node.height / 2.0).fold(f64::MAX, f64::min);
    let bottom = nodes.iter().map(|node| node.y + node.height / 2.0).fold(f64::MIN, f64::max);
    let get_relative_ys = |nodes: &[LayoutNode]| nodes.iter().map(|node| node.y - top).collect();
    VerticalLayout {
        node_ys: get_relative_ys(&nodes[..diagram.nodes.len()]),
        crossing_ys: dummy_ranges.into_iter().map(|dummies| get_relative_ys(&nodes[dummies])).collect(),
        height: bottom - top,
    }
}

/// Moves each node of `column` as close to the barycenter of `neighbours[side]` as is possible without overlap.
fn position_column(nodes: &mut [LayoutNode], column: &mut [usize], side: usize) {
    // A node without neighbours on `side` reuses the shift of the node above it, which keeps the two adjacent.
    let mut shift = 0.0;
    for &index in &*column {
        // A neighbour's weight is its inverse squared degree, so that a cause with high fan-out has little influence.
        let weighted_ys = nodes[index].neighbours[side]
            .iter()
            .map(|&neighbour| (nodes[neighbour].y, (nodes[neighbour].neighbours[1 - side].len() as f64).powi(-2)));
        let (weighted_sum, total_weight) =
            weighted_ys.fold((0.0, 0.0), |(weighted_sum, sum), (y, weight)| (weighted_sum + y * weight, sum + weight));
        if total_weight > 0.0 {
            shift = weighted_sum / total_weight - nodes[index].y;
        }
        nodes[index].y += shift;
    }
    column.sort_by(|&a, &b| nodes[a].y.round().total_cmp(&nodes[b].y.round()));

    // Isotonic regression by pooling adjacent violators: each block of touching nodes shifts by its mean target offset.
    let (mut packed_y, mut blocks) = (0.0, Vec::<(f64, usize)>::new());
    for &index in &*column {
        let LayoutNode { y, height, .. } = &mut nodes[index];
        let target_y = std::mem::replace(y, packed_y + *height / 2.0);
        packed_y += *height + ROW_GAP;
        let (mut sum, mut count) = (target_y - *y, 1);
        while let Some((previous_sum, previous_count)) =
            blocks.pop_if(|(previous_sum, previous_count)| *previous_sum / *previous_count as f64 > sum / count as f64)
        {
            (sum, count) = (sum + previous_sum, count + previous_count);
        }
        blocks.push((sum, count));
    }
    let shifts = blocks.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f64, count));
    column.iter().zip(shifts).for_each(|(&index, shift)| nodes[index].y += shift);
}
