//! A spec's runtime verification model: actions, ACTL safety requirements, and rules that map log records to actions.

mod action;
mod mapping;

use std::collections::BTreeSet;

pub use action::{Action, ActionId, ActionSet};
pub use mapping::{MapRule, RecordPredicate, RecordTerm};

use super::label::Label;
use crate::base::arena::index_type;
use crate::base::source::Span;

index_type!(pub FormulaId);

#[derive(Debug, Clone)]
pub struct Safety {
    /// `tau`, followed by the declared actions.
    pub actions: Vec<Action>,
    /// The formulae in topological order (operands first), with their source spans.
    pub formulas: Vec<(Formula, Span)>,
    pub requirements: Vec<Requirement>,
    pub rules: Vec<MapRule>,
    /// The actions for a message that is neither declared nor mapped. If `None`, such a message is an error.
    pub default_actions: Option<Vec<ActionId>>,
}

impl Default for Safety {
    fn default() -> Safety {
        let actions = vec![Action { name: "tau".to_owned() }];
        Safety { actions, formulas: Vec::new(), requirements: Vec::new(), rules: Vec::new(), default_actions: None }
    }
}

impl Safety {
    pub fn list_action_ids(&self) -> impl Iterator<Item = ActionId> + use<> {
        (0..self.actions.len()).map(ActionId::new)
    }

    pub fn get_action_name(&self, action: ActionId) -> &str {
        &self.actions[action.index()].name
    }

    pub fn get_formula(&self, id: FormulaId) -> &Formula {
        &self.formulas[id.index()].0
    }

    /// Returns the visible actions that the formula at `root` references by name.
    pub fn list_named_actions(&self, root: FormulaId) -> BTreeSet<ActionId> {
        let (mut worklist, mut actions) = (vec![root], BTreeSet::new());
        while let Some(id) = worklist.pop() {
            match self.get_formula(id) {
                Formula::Bool(_) => {}
                Formula::Not(operand) => worklist.push(*operand),
                Formula::And(operands) | Formula::Or(operands) => worklist.extend(operands),
                Formula::Implies(premise, conclusion) => worklist.extend([premise, conclusion]),
                Formula::Until(Until { hold, via, last, goal, .. }) => {
                    worklist.extend(hold.iter().chain([goal]));
                    actions.extend(last.iter().chain([via]).flat_map(|set| &set.listed));
                }
            }
        }
        actions
    }

    pub fn add_formula(&mut self, formula: Formula, span: Span) -> FormulaId {
        self.formulas.push((formula, span));
        FormulaId::new(self.formulas.len() - 1)
    }
}

#[derive(Debug, Clone)]
pub struct Requirement {
    pub name: String,
    pub label: Label,
    pub formula: FormulaId,
    /// The span of the name.
    pub span: Span,
}

#[derive(Debug, Clone)]
pub enum Formula {
    Bool(bool),
    Not(FormulaId),
    And(Vec<FormulaId>),
    Or(Vec<FormulaId>),
    Implies(FormulaId, FormulaId),
    Until(Until),
}

/// The temporal operator to which all others reduce. On some path, or on all paths if `is_universal`: steps in `via`
/// pass through states that satisfy `hold`, then one step in `last` follows if given, and the state reached satisfies
/// `goal`.
#[derive(Debug, Clone)]
pub struct Until {
    pub is_universal: bool,
    /// `None` means the constant `true`.
    pub hold: Option<FormulaId>,
    pub via: ActionSet,
    pub last: Option<ActionSet>,
    pub goal: FormulaId,
}
