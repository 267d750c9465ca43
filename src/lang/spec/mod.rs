//! The type-checked spec and its exact semantics.

mod arithmetic;
mod build;
mod dependencies;
mod evaluate;
mod expression;
mod fanout;
mod incremental;
mod label;
mod model;
mod node;
mod queries;
mod render;
mod requirements;
pub mod safety;
mod tolerance;
mod translation;
mod type_lookup;
mod types;
mod verdict;

pub use crate::base::relation::Relation;
pub(crate) use crate::lang::operator::{DefinitionId, VariableId};
pub use crate::lang::operator::{MemberId, Op, Value};
pub use arithmetic::Arithmetic;
pub use evaluate::{Evaluation, ExpressionId, Illegal, InputId};
pub use expression::Expression;
pub use fanout::FanoutGraph;
pub use incremental::IncrementalEvaluator;
pub use label::Label;
pub use model::{Assumption, AssumptionKind, DefinitionKind, Role, Spec};
pub(crate) use model::{Definition, Variable};
pub(crate) use node::{Node, NodeId};
pub use tolerance::{Interval, Tolerance};
pub use translation::{ProgramValue, Translation};
pub use types::{Bound, DeclaredType, NumericDomain, Type};
pub use verdict::{Expectation, Verdict};
