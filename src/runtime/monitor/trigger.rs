//! Splits a requirement into its trigger (antecedent) and its assertion (consequent), for vacuity detection.
//!
//! `AG [a] [b] φ` is triggered by `a` followed by `b`, and asserts `φ`. A trailing `[c] false` belongs to the
//! assertion; otherwise only a violation could trigger the requirement.

use crate::base::source::Span;
use crate::base::stack::ensure_stack;
use crate::lang::spec::safety::{ActionSet, Formula, FormulaId, Safety, Until};

/// A formula with its required polarity.
pub type FormulaLiteral = (FormulaId, bool);

pub enum TriggerPattern {
    All(Vec<TriggerPattern>),
    /// `body` must hold after any sequence of steps in `via`, followed by one step in `last` if that is given.
    Watch {
        via: ActionSet,
        last: Option<ActionSet>,
        body: Box<TriggerPattern>,
    },
    /// An implication, which asserts `conclusion` only if `premise` holds.
    Implication {
        formula: FormulaId,
        premise: FormulaId,
        conclusion: Box<TriggerPattern>,
    },
    Assertion(FormulaLiteral),
}

impl TriggerPattern {
    pub fn from_literal(safety: &Safety, literal: FormulaLiteral) -> TriggerPattern {
        let build_subpattern = |literal: FormulaLiteral| ensure_stack(|| TriggerPattern::from_literal(safety, literal));
        let pattern = match (safety.get_formula(literal.0), literal.1) {
            (&Formula::Not(operand), polarity) => return build_subpattern((operand, !polarity)),
            (Formula::And(operands), polarity @ true) | (Formula::Or(operands), polarity @ false) => {
                TriggerPattern::All(operands.iter().map(|&operand| build_subpattern((operand, polarity))).collect())
            }
            (&Formula::Implies(premise, conclusion), true) => TriggerPattern::Implication {
                formula: literal.0,
                premise,
                conclusion: Box::new(build_subpattern((conclusion, true))),
            },
            (Formula::Until(Until { is_universal: false, hold: None, via, last, goal }), false) => {
                TriggerPattern::Watch {
                    via: via.clone(),
                    last: last.clone(),
                    body: Box::new(build_subpattern((*goal, false))),
                }
            }
            _ => TriggerPattern::Assertion(literal),
        };
        if pattern.has_trigger(safety) { pattern } else { TriggerPattern::Assertion(literal) }
    }

    /// Precondition: every subpattern without a trigger is already an `Assertion`.
    fn has_trigger(&self, safety: &Safety) -> bool {
        match self {
            TriggerPattern::All(parts) => parts.iter().any(|part| !part.is_assertion()),
            TriggerPattern::Watch { last: None, body, .. } => !body.is_assertion(),
            TriggerPattern::Watch { body, .. } => {
                !matches!(**body, TriggerPattern::Assertion((id, _)) if matches!(safety.get_formula(id), Formula::Bool(_)))
            }
            TriggerPattern::Implication { .. } => true,
            TriggerPattern::Assertion(_) => false,
        }
    }

    fn is_assertion(&self) -> bool {
        matches!(self, TriggerPattern::Assertion(_))
    }

    /// Adds to `safety` the formula that holds if a run reaches an assertion of this pattern.
    fn add_trigger_formula(&self, safety: &mut Safety) -> FormulaId {
        let formula = ensure_stack(|| match self {
            TriggerPattern::All(parts) => Formula::Or(
                parts.iter().filter(|part| !part.is_assertion()).map(|part| part.add_trigger_formula(safety)).collect(),
            ),
            TriggerPattern::Watch { via, last, body } => {
                let (via, last, goal) = (via.clone(), last.clone(), body.add_trigger_formula(safety));
                Formula::Until(Until { is_universal: false, hold: None, via, last, goal })
            }
            TriggerPattern::Implication { premise, conclusion, .. } => {
                Formula::And(vec![*premise, conclusion.add_trigger_formula(safety)])
            }
            TriggerPattern::Assertion(_) => Formula::Bool(true),
        });
        safety.add_formula(formula, Span::default())
    }
}

/// Returns a copy of `safety` with a trigger formula for each requirement, and the IDs of those formulas.
pub fn add_trigger_formulas(safety: &Safety) -> (Safety, Vec<FormulaId>) {
    let mut extended = safety.clone();
    let patterns =
        safety.requirements.iter().map(|requirement| TriggerPattern::from_literal(safety, (requirement.formula, true)));
    let triggers = patterns.map(|pattern| pattern.add_trigger_formula(&mut extended)).collect();
    (extended, triggers)
}
