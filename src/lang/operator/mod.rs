//! The language's operators: values, exact semantics, and the table of syntax, signatures and mutations.

mod semantics;
mod table;
mod value;

pub use semantics::Op;
pub(crate) use semantics::{DefinitionId, VariableId};
pub use table::{Notation, Operands, OperatorMutation, Precedence, ResultType, RoundingMode};
pub use value::{MemberId, Value};
