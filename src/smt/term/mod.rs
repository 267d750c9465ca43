//! Terms as a hash-consed DAG: an XOR-AND-inverter graph over arithmetic atoms. Terms with the same normal form have
//! the same ID. Every term is total; a separate literal encodes the definedness of a spec node.

mod arithmetic;
mod bounds;
mod compare;
mod cone;
mod config;
mod linear;
mod literal;
mod model;
mod simplify;
mod simulate;
mod store;
mod system;
mod term_copy;

pub use bounds::{Bounds, Endpoint, HIGH, LOW};
pub use cone::Cone;
pub use linear::Linear;
pub use literal::{Lit, TermId, Var};
pub use model::Model;
pub use simplify::{ContextSimplifier, SimplifiedQuery};
pub use simulate::{CoverageMatrix, Simulator};
pub use store::{CmpOp, Sort, Term, TermStore};
pub use system::{NextState, Register, TransitionSystem};
pub use term_copy::TermCopy;
