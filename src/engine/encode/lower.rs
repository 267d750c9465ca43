//! Symbolic semantics of each operator. Property tests compare it with the reference evaluator.

use super::value::{PartialValue, SymbolicValue};
use crate::base::number::Number;
use crate::lang::spec::{Expression, NodeId, Op, Relation, Spec};
use crate::smt::term::{Linear, Lit, TermStore};

/// Encodes every node over `variables`. `substitute` may replace a node's value, and receives those of all earlier
/// nodes.
pub fn encode_nodes(
    terms: &mut TermStore,
    spec: &Spec,
    variables: &[PartialValue],
    mut substitute: impl FnMut(&mut TermStore, NodeId, &[PartialValue]) -> Option<PartialValue>,
) -> Vec<PartialValue> {
    let mut node_values: Vec<PartialValue> = Vec::with_capacity(spec.nodes.len());
    for id in spec.list_node_ids() {
        let node = &spec[id];
        let partial_value = substitute(terms, id, &node_values).unwrap_or_else(|| match node.op {
            Op::Variable(variable) => variables[variable.index()].clone(),
            _ => encode_operator(terms, &node.op, node.operands.len(), |index| {
                &node_values[node.operands[index].index()]
            }),
        });
        node_values.push(partial_value);
    }
    node_values
}

pub fn encode_expression(
    terms: &mut TermStore,
    expression: &Expression,
    nodes: &[PartialValue],
    variable: &dyn Fn(usize) -> PartialValue,
) -> PartialValue {
    match expression {
        Expression::Node(node) => nodes[node.index()].clone(),
        Expression::Apply(Op::Variable(id), _) => variable(id.index()),
        Expression::Apply(op, operands) => {
            let operands: smallvec::SmallVec<[PartialValue; 2]> =
                operands.iter().map(|operand| encode_expression(terms, operand, nodes, variable)).collect();
            encode_operator(terms, op, operands.len(), |index| &operands[index])
        }
    }
}

/// Returns a literal that holds if `a` and `b` differ by more than `tolerance`.
pub fn encode_difference(
    terms: &mut TermStore,
    a: &SymbolicValue,
    b: &SymbolicValue,
    tolerance: Option<&Number>,
) -> Lit {
    match (a, b, tolerance) {
        (SymbolicValue::Arith(a), SymbolicValue::Arith(b), Some(tolerance)) => {
            let (difference, limit) = (a.subtract_form(b), Linear::from_constant(tolerance.clone()));
            let exceeds_limit = [difference.to_negated(), difference]
                .map(|difference| terms.make_comparison(&difference, Relation::Greater, &limit));
            terms.make_disjunction(exceeds_limit)
        }
        (SymbolicValue::Arith(a), SymbolicValue::Arith(b), None) => terms.make_comparison(a, Relation::NotEqual, b),
        (SymbolicValue::Bool(a), SymbolicValue::Bool(b), _) => terms.make_xor(*a, *b),
        // One operand is the gap of a `cases`, which has no value.
        _ => Lit::TRUE,
    }
}

/// Encodes `op`, which must not be a variable, over `operand_count` operands.
pub fn encode_operator<'a>(
    terms: &mut TermStore,
    op: &Op,
    operand_count: usize,
    operand: impl Fn(usize) -> &'a PartialValue,
) -> PartialValue {
    match op {
        Op::Literal(value) => PartialValue::from_total(SymbolicValue::from_value(value)),
        Op::Gap => PartialValue { value: SymbolicValue::Bool(Lit::FALSE), defined: Lit::FALSE },
        Op::Ref(_) => operand(0).clone(),
        Op::And | Op::Or | Op::Implies => {
            let (left, right) = (operand(0), operand(1));
            let evaluates_right = left.value.as_lit().with_polarity(*op != Op::Or);
            let right_defined = terms.make_or(!evaluates_right, right.defined);
            let truth = match op {
                Op::And => terms.make_and(evaluates_right, right.value.as_lit()),
                _ => terms.make_or(!evaluates_right, right.value.as_lit()),
            };
            PartialValue { value: SymbolicValue::Bool(truth), defined: terms.make_and(left.defined, right_defined) }
        }
        Op::If | Op::Rule { .. } => {
            let (condition, then, otherwise) = (operand(0).value.as_lit(), operand(1), operand(2));
            let value = match (&then.value, &otherwise.value) {
                (SymbolicValue::Bool(a), SymbolicValue::Bool(b)) => {
                    SymbolicValue::Bool(terms.make_ite(condition, *a, *b))
                }
                (SymbolicValue::Arith(a), SymbolicValue::Arith(b)) => {
                    SymbolicValue::Arith(terms.make_numeric_ite(condition, a, b))
                }
                // The other branch is the gap of a `cases`.
                (value, _) => value.clone(),
            };
            let branch_defined = terms.make_ite(condition, then.defined, otherwise.defined);
            PartialValue { value, defined: terms.make_and(operand(0).defined, branch_defined) }
        }
        _ => {
            let mut defined = terms.make_conjunction((0..operand_count).map(|index| operand(index).defined));
            if op.is_division() {
                let nonzero = terms.make_comparison(operand(1).value.as_linear(), Relation::NotEqual, &make_zero());
                defined = terms.make_and(defined, nonzero);
            }
            PartialValue { value: encode_strict(terms, op, operand_count, |index| &operand(index).value), defined }
        }
    }
}

fn make_zero() -> Linear {
    Linear::from_constant(Number::ZERO)
}

/// Encodes the value of an operator that evaluates all its operands.
fn encode_strict<'a>(
    terms: &mut TermStore,
    op: &Op,
    operand_count: usize,
    operand: impl Fn(usize) -> &'a SymbolicValue,
) -> SymbolicValue {
    let get_number = |index: usize| operand(index).as_linear();
    SymbolicValue::Arith(match op {
        Op::Not => return SymbolicValue::Bool(!operand(0).as_lit()),
        Op::Xor => return SymbolicValue::Bool(terms.make_xor(operand(0).as_lit(), operand(1).as_lit())),
        Op::Compare(relation) => {
            return SymbolicValue::Bool(match operand(0) {
                SymbolicValue::Bool(left) => {
                    terms.make_xor(*left, operand(1).as_lit()).with_polarity(*relation == Relation::NotEqual)
                }
                SymbolicValue::Arith(left) => terms.make_comparison(left, *relation, get_number(1)),
            });
        }
        Op::Count => {
            let indicators: Vec<Linear> =
                (0..operand_count).map(|index| terms.make_indicator(operand(index).as_lit())).collect();
            terms.limit_addends(Linear::from_sum(&indicators))
        }
        Op::Negate => get_number(0).to_negated(),
        Op::Floor => terms.make_floor(get_number(0)),
        Op::Ceil => terms.make_floor(&get_number(0).to_negated()).to_negated(),
        Op::Abs => {
            let is_negative = terms.make_comparison(get_number(0), Relation::Less, &make_zero());
            terms.make_numeric_ite(is_negative, &get_number(0).to_negated(), get_number(0))
        }
        Op::Round(places) => encode_round(terms, get_number(0), *places),
        Op::Add => terms.make_sum(get_number(0), get_number(1)),
        Op::Subtract => terms.make_sum(get_number(0), &get_number(1).to_negated()),
        Op::Multiply => terms.make_product(get_number(0), get_number(1)),
        Op::Divide => terms.make_div(get_number(0), get_number(1)),
        Op::FloorDivide => terms.make_floor_div(get_number(0), get_number(1)),
        Op::Quot => encode_truncated_ratio(terms, get_number(0), get_number(1)),
        Op::Mod | Op::Percent | Op::Rem => {
            let divide = if *op == Op::Rem { encode_truncated_ratio } else { TermStore::make_floor_div };
            let quotient = divide(terms, get_number(0), get_number(1));
            get_number(0).subtract_form(&terms.make_product(get_number(1), &quotient))
        }
        Op::Min | Op::Max => {
            let relation = if *op == Op::Min { Relation::LessOrEqual } else { Relation::GreaterOrEqual };
            let takes_left = terms.make_comparison(get_number(0), relation, get_number(1));
            terms.make_numeric_ite(takes_left, get_number(0), get_number(1))
        }
        Op::Literal(_)
        | Op::Variable(_)
        | Op::Ref(_)
        | Op::Gap
        | Op::And
        | Op::Or
        | Op::Implies
        | Op::If
        | Op::Rule { .. } => {
            unreachable!("{op:?} is not strict")
        }
    })
}

fn encode_round(terms: &mut TermStore, value: &Linear, places: i32) -> Linear {
    let (scaled, half) =
        (value.scale_by(&Number::from_power_of_ten(places)), Linear::from_constant(Number::ratio(1, 2)));
    let (up, down) =
        (terms.make_floor(&scaled.add_form(&half)), terms.make_floor(&half.subtract_form(&scaled)).to_negated());
    let is_negative = terms.make_comparison(value, Relation::Less, &make_zero());
    terms.make_numeric_ite(is_negative, &down, &up).scale_by(&Number::from_power_of_ten(-places))
}

fn encode_truncated_ratio(terms: &mut TermStore, dividend: &Linear, divisor: &Linear) -> Linear {
    let signs = [dividend, divisor].map(|value| terms.make_comparison(value, Relation::Less, &make_zero()));
    let (down, up) =
        (terms.make_floor_div(dividend, divisor), terms.make_floor_div(&dividend.to_negated(), divisor).to_negated());
    let is_negative = terms.make_xor(signs[0], signs[1]);
    terms.make_numeric_ite(is_negative, &up, &down)
}
