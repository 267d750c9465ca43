//! Diagrams of cause-effect graphs and transition systems, serialized as SVG, DOT or Mermaid.

mod barycenter;
mod build;
mod dagre_layout;
mod diagram;
mod dot;
mod geometry;
mod highlight;
mod layout;
mod mermaid;
mod model;
mod size;
mod svg;
mod system;
mod view;

pub use diagram::Diagram;
pub use model::{Edge, EdgeKind, Graph, Vertex, VertexKind};
pub use svg::STYLE;
pub use view::View;
