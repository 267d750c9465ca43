//! A node of the expression arena.

use smallvec::SmallVec;

use super::types::Type;
use crate::base::arena::index_type;
use crate::base::source::Span;
use crate::lang::operator::Op;

index_type!(pub(crate) NodeId);

#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub op: Op,
    pub operands: SmallVec<[NodeId; 3]>,
    /// The static type, without constraints. A node of type `Int` has an integer value for every input.
    pub ty: Type,
    pub span: Span,
}
