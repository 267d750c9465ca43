//! Traceability metadata of declarations.

/// The description and requirement IDs of a declaration.
#[derive(Debug, Clone, Default)]
pub struct Label {
    pub description: Option<String>,
    pub requirements: Vec<String>,
}
