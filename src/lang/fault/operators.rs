//! Faults of one operator or literal.

use super::class::FaultClass;
use super::model::{Fault, Mutation};
use super::operands::find_tested_members;
use super::steps::{Steps, get_last_place};
use crate::base::number::Number;
use crate::lang::operator::OperatorMutation;
use crate::lang::spec::{NodeId, Op, Relation, Spec, Value};

pub(super) fn add_operator_faults(spec: &Spec, steps: &Steps<'_>, id: NodeId, faults: &mut Vec<Fault>) {
    let node = &spec[id];
    let get_operand = |index: usize| &spec[node.operands[index]];
    let mut add = |class: FaultClass, change: Mutation| faults.push(Fault { class, node: id, mutation: change });
    if node.ty.is_bool() && !matches!(node.op, Op::Literal(_) | Op::Gap) {
        add(FaultClass::Negation, Mutation::Negate);
        add(FaultClass::Missing, Mutation::StuckAt(true));
        add(FaultClass::Missing, Mutation::StuckAt(false));
    }
    let mutations = node.op.get_info().mutations;
    let is_rounding = mutations.iter().any(|mutation| matches!(mutation, OperatorMutation::Round(_)));
    for mutation in mutations {
        match mutation {
            OperatorMutation::Replace(op) if node.ty.is_bool() => {
                add(FaultClass::Operator, Mutation::ReplaceOperator(op))
            }
            OperatorMutation::Replace(op) => add(FaultClass::Arithmetic, Mutation::ReplaceOperator(op)),
            OperatorMutation::Unwrap if is_rounding => add(FaultClass::Rounding, Mutation::Unwrap),
            OperatorMutation::Unwrap => add(FaultClass::Arithmetic, Mutation::Unwrap),
            OperatorMutation::Round(mode) => add(FaultClass::Rounding, Mutation::Round(*mode)),
            // The alternatives of `mode in {a, b}` never hold together.
            OperatorMutation::Confuse(_) if find_tested_members(spec, id).is_some() => {}
            OperatorMutation::Confuse(op) if node.ty.is_bool() => add(FaultClass::Xor, Mutation::ReplaceOperator(op)),
            OperatorMutation::Confuse(op) => add(FaultClass::Piece, Mutation::ReplaceOperator(op)),
            OperatorMutation::Keep(index) => add(FaultClass::Operand, Mutation::Replace(node.operands[*index])),
        }
    }
    let make_shifts = |shift: Number| [-&shift, shift].map(Mutation::Shift);
    match &node.op {
        Op::And | Op::Or => {
            let dual = if node.op == Op::And { Op::Or } else { Op::And };
            for (index, change) in [Mutation::RegroupLeft, Mutation::RegroupRight].into_iter().enumerate() {
                if get_operand(index).op == dual {
                    add(FaultClass::Parentheses, change);
                }
            }
        }
        Op::Not if matches!(get_operand(0).op, Op::And | Op::Or) => add(FaultClass::Parentheses, Mutation::NarrowNot),
        Op::Compare(original) if get_operand(0).ty.is_number() => {
            for relation in Relation::ALL.into_iter().filter(|relation| relation != original) {
                add(FaultClass::Relation, Mutation::Relation(relation));
            }
            make_shifts(steps.get_boundary_step(id)).into_iter().for_each(|shift| add(FaultClass::Boundary, shift));
        }
        Op::Literal(Value::Number(number)) => {
            make_shifts(get_last_place(number)).into_iter().for_each(|shift| add(FaultClass::Constant, shift));
        }
        // Among Boolean literals, only the initial value of a state is mutated.
        Op::Literal(Value::Bool(_)) if spec.list_state_variables().any(|(_, initial, _)| spec[initial].root == id) => {
            add(FaultClass::Negation, Mutation::Negate);
        }
        _ => {}
    }
}

/// Adds a fault for each leaf of the conditionals of each `next`, which is itself a leaf if it is no conditional.
pub(super) fn add_stale_faults(spec: &Spec, faults: &mut Vec<Fault>) {
    for (state, _, next) in spec.list_state_variables() {
        let mut branches = vec![spec[next].root];
        while let Some(branch) = branches.pop() {
            let node = &spec[branch];
            if node.op.is_conditional() {
                branches.extend(&node.operands[1..]);
            } else if node.op != Op::Gap && node.op != Op::Variable(state) {
                faults.push(Fault { class: FaultClass::Stale, node: branch, mutation: Mutation::KeepState(state) });
            }
        }
    }
}
