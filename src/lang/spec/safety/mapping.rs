//! The `map` rules, which convert log records to actions.

use regex::Regex;

use super::action::ActionId;
use crate::base::number::Number;
use crate::base::relation::Relation;
use crate::base::source::Span;
use crate::lang::operator::VariableId;
use crate::lang::spec::node::NodeId;

/// `map PREDICATE to ACTIONS else ACTIONS`. If a field that the predicate needs is missing, neither branch applies.
#[derive(Debug, Clone)]
pub struct MapRule {
    pub predicate: RecordPredicate,
    pub then: Vec<ActionId>,
    pub otherwise: Vec<ActionId>,
    /// The names of the record fields that `predicate` reads.
    pub fields: Vec<String>,
    pub span: Span,
}

impl MapRule {
    /// Returns the actions of both branches.
    pub fn list_actions(&self) -> impl Iterator<Item = ActionId> {
        self.then.iter().chain(&self.otherwise).copied()
    }

    /// Returns the atomic predicates: those without predicate operands.
    pub fn list_atoms(&self) -> Vec<&RecordPredicate> {
        let (mut worklist, mut atoms) = (vec![&self.predicate], Vec::new());
        while let Some(predicate) = worklist.pop() {
            match predicate {
                RecordPredicate::Not(operand) => worklist.push(operand),
                RecordPredicate::All(operands) | RecordPredicate::Any(operands) => worklist.extend(operands),
                RecordPredicate::Compare(..) | RecordPredicate::Matches(..) | RecordPredicate::Present(_) => {
                    atoms.push(predicate)
                }
            }
        }
        atoms
    }

    pub fn list_terms(&self) -> Vec<&RecordTerm> {
        let terms = self.list_atoms().into_iter().flat_map(|atom| match atom {
            RecordPredicate::Compare(_, left, right) => vec![left, right],
            RecordPredicate::Matches(term, _) | RecordPredicate::Present(term) => vec![term],
            _ => Vec::new(),
        });
        terms.collect()
    }

    /// Returns the fields that the rule tests with `present`, which a log may therefore omit.
    pub fn list_optional_fields(&self) -> Vec<&str> {
        let fields = self.list_atoms().into_iter().filter_map(|atom| match atom {
            RecordPredicate::Present(RecordTerm::Field(name)) => Some(name.as_str()),
            _ => None,
        });
        fields.collect()
    }
}

/// A predicate on a log record.
#[derive(Debug, Clone)]
pub enum RecordPredicate {
    Not(Box<RecordPredicate>),
    All(Vec<RecordPredicate>),
    Any(Vec<RecordPredicate>),
    Compare(Relation, RecordTerm, RecordTerm),
    Matches(RecordTerm, Regex),
    Present(RecordTerm),
}

#[derive(Debug, Clone)]
pub enum RecordTerm {
    Field(String),
    /// The record's message, independent of the field that stores it.
    Message,
    /// The item count of a list field, or the word count of a text field.
    Length(String),
    /// The item or word of a field at a zero-based index.
    Item(String, usize),
    Bool(bool),
    Number(Number),
    Text(String),
    /// A `cause`, `let`, `plausible` or `next`, evaluated on the record's values and the current state.
    Node(NodeId),
    /// The value of a state variable before the record is processed.
    State(VariableId),
}
