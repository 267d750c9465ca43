//! Proof obligations: formulas over spec nodes that are claimed to be unsatisfiable.

use std::sync::Arc;

use crate::lang::fault::Fault;
use crate::lang::spec::{DefinitionId, Expression, NodeId, VariableId};

/// The claim that no step within `scope` satisfies `formula`.
#[derive(Debug, Clone)]
pub struct ProofObligation {
    /// A short hyphenated label, used in the file name.
    pub kind: &'static str,
    /// The obligation as an English sentence, for the script's header.
    pub statement: String,
    /// The node whose source line the script cites.
    pub node: Option<NodeId>,
    pub scope: Scope,
    pub formula: Formula,
}

/// The assumptions of an obligation. In every scope, each non-state variable has a value of its type.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scope {
    /// Every assumption holds, and every result and next state is defined, as in a test.
    Valid,
    /// No assumption is false; some may be undefined.
    NotViolated,
    /// The assumptions at these indexes hold.
    Assuming(Vec<usize>),
}

#[derive(Debug, Clone)]
pub enum Formula {
    /// The expression is defined and true.
    Holds(Expression),
    Defined(NodeId),
    /// The node is evaluated in computing one of `Spec::list_evaluated_roots`.
    Evaluated(NodeId),
    /// The definition's value is in its declared type.
    InDeclaredType(DefinitionId),
    /// Under `fault`, `observed_node` differs or is undefined. If that is `None`, any result or next state counts.
    Detected {
        fault: Fault,
        observed_node: Option<NodeId>,
    },
    /// The reachability invariant holds in the current state.
    Invariant(Arc<Invariant>),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
}

impl Formula {
    /// Returns the formula that `node` is defined and equals `truth`.
    pub fn from_node(node: NodeId, truth: bool) -> Formula {
        Formula::Holds(Expression::Node(node).with_polarity(truth))
    }

    pub fn into_negated(self) -> Formula {
        Formula::Not(Box::new(self))
    }
}

/// One state predicate, instantiated for the initial, current and next state.
#[derive(Debug, Clone)]
pub struct Invariant {
    pub initial: Formula,
    pub current: Formula,
    pub next: Formula,
    /// The states that the invariant constrains to multiples of their step. A script declares them as integer step
    /// counts.
    pub stepped_states: Vec<VariableId>,
}
