//! The coordinates that the layout algorithms produce, in pixels.

pub(super) type Point = (f64, f64);

/// The bounding box of a node. `x` is its left edge, and `y` its vertical centre.
#[derive(Debug, Clone, Copy)]
pub(super) struct Frame {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

pub(super) struct Route {
    /// SVG path data.
    pub path: String,
    pub label: Point,
}

pub(super) struct Layout {
    pub frames: Vec<Frame>,
    pub routes: Vec<Route>,
    pub width: f64,
    pub height: f64,
}

/// The y coordinates of a layered diagram, measured from the top.
pub(super) struct VerticalLayout {
    /// The vertical centre of each node.
    pub node_ys: Vec<f64>,
    /// For each link, its y coordinate in each column between its endpoints.
    pub crossing_ys: Vec<Vec<f64>>,
    pub height: f64,
}
