//! Evaluates the condition of a `map` rule on a record, in three-valued (Kleene) logic.

use std::borrow::Cow;

use super::record::Fields;
use crate::base::number::Number;
use crate::base::source::truncate_text;
use crate::base::stack::ensure_stack;
use crate::lang::spec::safety::{ActionId, MapRule, RecordPredicate, RecordTerm};
use crate::lang::spec::{Evaluation, Relation, Value};
use crate::suite::codec::parse_bool;

/// The record, message and spec values that a rule's condition reads.
pub struct RuleContext<'r> {
    pub fields: &'r dyn Fields,
    pub message: Option<Cow<'r, str>>,
    pub evaluation: Option<&'r Evaluation<'r>>,
}

enum Operand<'r> {
    Bool(bool),
    Number(Number),
    Text(Cow<'r, str>),
}

impl<'r> RuleContext<'r> {
    /// Returns the actions of `rule`, or `None` if its condition is undefined.
    pub fn apply_rule(&self, rule: &'r MapRule) -> Result<Option<&'r [ActionId]>, String> {
        Ok(self
            .evaluate_condition(&rule.predicate)?
            .map(|is_true| if is_true { &rule.then[..] } else { &rule.otherwise[..] }))
    }

    /// Returns `None` if a missing field makes `condition` undefined.
    fn evaluate_condition(&self, condition: &'r RecordPredicate) -> Result<Option<bool>, String> {
        Ok(match condition {
            RecordPredicate::Not(inner) => ensure_stack(|| self.evaluate_condition(inner))?.map(|value| !value),
            RecordPredicate::All(conditions) | RecordPredicate::Any(conditions) => {
                let controlling_value = matches!(condition, RecordPredicate::Any(_));
                let mut result = Some(!controlling_value);
                for condition in conditions {
                    match ensure_stack(|| self.evaluate_condition(condition))? {
                        Some(value) if value == controlling_value => return Ok(Some(value)),
                        value => result = result.and(value),
                    }
                }
                result
            }
            RecordPredicate::Present(term) => {
                Some(self.evaluate_term(term).is_some_and(|operand| !operand.to_text().is_empty()))
            }
            RecordPredicate::Matches(term, pattern) => {
                self.evaluate_term(term).map(|operand| pattern.is_match(&operand.to_text()))
            }
            RecordPredicate::Compare(relation, left, right) => {
                match self.evaluate_term(left).zip(self.evaluate_term(right)) {
                    Some((left, right)) => self.compare_operands(*relation, &left, &right)?,
                    None => None,
                }
            }
        })
    }

    fn evaluate_term(&self, term: &'r RecordTerm) -> Option<Operand<'r>> {
        Some(match term {
            RecordTerm::Field(name) => Operand::Text(self.fields.get(name)?.into_text()),
            RecordTerm::Message => Operand::Text(self.message.clone()?),
            RecordTerm::Length(name) => Operand::Number((self.fields.get(name)?.into_items().len() as i64).into()),
            RecordTerm::Item(name, index) => {
                Operand::Text(self.fields.get(name)?.into_items().into_iter().nth(*index)?)
            }
            RecordTerm::Bool(value) => Operand::Bool(*value),
            RecordTerm::Number(number) => Operand::Number(number.clone()),
            RecordTerm::Text(text) => Operand::Text(text.into()),
            RecordTerm::Node(node) => self.convert_value(&self.evaluation?[*node])?,
            RecordTerm::State(state) => self.convert_value(&self.evaluation?.variables[state.index()])?,
        })
    }

    fn convert_value(&self, value: &Value) -> Option<Operand<'r>> {
        Some(match value {
            Value::Bool(boolean) => Operand::Bool(*boolean),
            Value::Number(number) => Operand::Number(number.clone()),
            Value::Member(member) => Operand::Text(self.evaluation?.spec.members[member.index()].as_str().into()),
            Value::Undefined => return None,
        })
    }

    /// A text operand is parsed as the type of the other operand.
    fn compare_operands(
        &self,
        relation: Relation,
        left: &Operand<'_>,
        right: &Operand<'_>,
    ) -> Result<Option<bool>, String> {
        let to_number = |operand: &Operand<'_>| match operand {
            Operand::Number(number) => Ok(number.clone()),
            operand => self.fields.parse_number(&operand.to_text()).map_err(|reason| {
                format!("a `map` rule compares `{}` with a number: {reason}", truncate_text(&operand.to_text()))
            }),
        };
        let to_bool = |operand: &Operand<'_>| {
            parse_bool(&operand.to_text())
                .ok_or_else(|| format!("a `map` rule expects a Boolean, found `{}`", truncate_text(&operand.to_text())))
        };
        let order = match (left, right) {
            (Operand::Text(left), Operand::Text(right)) if matches!(relation, Relation::Equal | Relation::NotEqual) => {
                left.cmp(right)
            }
            (Operand::Text(blank), _) | (_, Operand::Text(blank)) if blank.is_empty() => return Ok(None),
            (Operand::Bool(_), _) | (_, Operand::Bool(_)) => to_bool(left)?.cmp(&to_bool(right)?),
            _ => to_number(left)?.cmp(&to_number(right)?),
        };
        Ok(Some(relation.is_satisfied_by(order)))
    }
}

impl Operand<'_> {
    fn to_text(&self) -> Cow<'_, str> {
        match self {
            Operand::Bool(value) => value.to_string().into(),
            Operand::Number(number) => number.to_string().into(),
            Operand::Text(text) => Cow::Borrowed(text),
        }
    }
}
