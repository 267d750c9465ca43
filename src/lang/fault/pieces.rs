//! Faults of piecewise functions: a missing piece, a misplaced breakpoint, or another rule for ties or signs.

use std::sync::Arc;

use super::class::FaultClass;
use super::model::{Fault, Mutation};
use super::operands::list_wrong_operands;
use super::steps::{Steps, get_last_place};
use crate::base::number::Number;
use crate::lang::operator::RoundingMode;
use crate::lang::spec::{Expression, NodeId, Op, Relation, Spec};

struct PieceFaults<'a> {
    spec: &'a Spec,
    steps: &'a Steps<'a>,
    node: NodeId,
    faults: &'a mut Vec<Fault>,
}

pub(super) fn add_piece_faults(spec: &Spec, steps: &Steps<'_>, node: NodeId, faults: &mut Vec<Fault>) {
    if steps.constants[node].number().is_some() {
        return;
    }
    let mut builder = PieceFaults { spec, steps, node, faults };
    match (&spec[node].op, &spec[node].operands[..]) {
        (Op::Min, &[left, right]) => builder.add_selection_faults(left, right, [left, right]),
        (Op::Max, &[left, right]) => builder.add_selection_faults(left, right, [right, left]),
        (Op::Abs, &[operand]) => builder.add_sign_faults(operand),
        (Op::Floor | Op::Ceil, &[operand]) => builder.add_integer_part_faults(operand),
        (&Op::Round(places), &[operand]) => builder.add_tie_faults(operand, places),
        (Op::FloorDivide | Op::Quot, &[dividend, divisor]) => builder.add_quotient_faults(dividend, divisor),
        (Op::Mod | Op::Percent | Op::Rem, &[_, divisor]) => builder.add_remainder_faults(divisor),
        _ => {}
    }
}

fn compare_with_zero(value: impl Into<Expression>, relation: Relation) -> Expression {
    Expression::new_binary(Op::Compare(relation), value, Expression::from_number(Number::ZERO))
}

impl PieceFaults<'_> {
    fn add(&mut self, replacement: Expression) {
        self.faults.push(Fault::substitute(FaultClass::Piece, self.node, replacement));
    }

    fn add_in_contexts(&mut self, change: Mutation, contexts: impl IntoIterator<Item = Expression>) {
        let fault = Arc::new(Fault { class: FaultClass::Piece, node: self.node, mutation: change });
        self.faults.extend(contexts.into_iter().map(|context| fault.in_context(FaultClass::Piece, Arc::new(context))));
    }

    /// A breakpoint is tested on both sides of zero, where a program may treat it differently, and not only at zero.
    fn add_for_each_sign(&mut self, replacement: Expression, operand: NodeId) {
        let signs = [Relation::Greater, Relation::Less].map(|relation| compare_with_zero(operand, relation));
        self.add_in_contexts(Mutation::Substitute(Arc::new(replacement)), signs);
    }

    /// A program that misplaces a constant has another literal, and adds nothing at run time.
    fn shift_operand(&self, operand: NodeId, shift: &Number) -> Expression {
        match self.steps.constants[operand].number() {
            Some(constant) => Expression::from_number(constant + shift),
            None => Expression::Node(operand).add_constant(shift),
        }
    }

    /// Returns the distances by which a breakpoint moves. Both pieces agree at the breakpoint itself, so the least is
    /// two spacings, with the end excluded. The larger ones count where the operands never come that close.
    fn list_breakpoint_shifts(&self) -> Vec<Number> {
        let least = &self.steps.get_operand_spacing(self.node) * &2.into();
        let constants = self.spec[self.node].operands.iter().filter_map(|&id| self.steps.constants[id].number());
        let mut shifts: Vec<Number> =
            constants.map(get_last_place).chain([self.steps.get_boundary_step(self.node)]).collect();
        shifts.retain(|shift| *shift > least);
        shifts.push(least);
        shifts.sort_unstable();
        shifts.dedup();
        shifts
    }

    /// The node is `if left < right then branches[0] else branches[1]`, and has the faults of that conditional.
    fn add_selection_faults(&mut self, left: NodeId, right: NodeId, branches: [NodeId; 2]) {
        let select = |left: Expression, relation: Relation, right: Expression| {
            Expression::new_conditional(
                Expression::new_binary(Op::Compare(relation), left, right),
                branches[0],
                branches[1],
            )
        };
        branches.into_iter().for_each(|branch| self.add(branch.into()));
        for shift in self.list_breakpoint_shifts() {
            for (relation, shift) in [(Relation::LessOrEqual, -&shift), (Relation::Less, shift)] {
                self.add(match self.steps.constants[left].number() {
                    Some(_) => select(self.shift_operand(left, &-&shift), relation, right.into()),
                    None => select(left.into(), relation, self.shift_operand(right, &shift)),
                });
            }
        }
        // An input is written twice, in the condition and in a branch, and either may be wrong.
        let condition = Expression::new_binary(Op::Compare(Relation::Less), left, right);
        for operand in [left, right] {
            for wrong in list_wrong_operands(self.spec, operand) {
                let replace = |node: NodeId| if node == operand { wrong.clone() } else { node.into() };
                self.add(select(replace(left), Relation::Less, replace(right)));
                self.add(Expression::new_conditional(condition.clone(), replace(branches[0]), replace(branches[1])));
            }
        }
    }

    fn add_sign_faults(&mut self, operand: NodeId) {
        let negated = Expression::Apply(Op::Negate, vec![operand.into()]);
        self.add(negated.clone());
        for shift in self.list_breakpoint_shifts() {
            for (relation, bound) in [(Relation::LessOrEqual, -&shift), (Relation::Less, shift)] {
                let is_negative =
                    Expression::new_binary(Op::Compare(relation), operand, Expression::from_number(bound));
                self.add(Expression::new_conditional(is_negative, negated.clone(), operand));
            }
        }
    }

    /// Returns the distance from a breakpoint to its neighbour, where breakpoints lie `period` apart. A finer one than
    /// a hundredth of that would make the test a search for one residue among thousands.
    fn get_neighbour_distance(&self, period: &Number) -> Number {
        self.steps.get_operand_spacing(self.node).max(period * &Number::ratio(1, 100))
    }

    fn add_integer_part_faults(&mut self, operand: NodeId) {
        let op = self.spec[self.node].op.clone();
        let (opposite, outward) = if op == Op::Floor { (Op::Ceil, -1) } else { (Op::Floor, 1) };
        self.add(Expression::new_binary(Op::Quot, operand, Expression::from_number(Number::ONE)));
        self.add_for_each_sign(
            Expression::Apply(opposite, vec![operand.into()]).add_constant(&outward.into()),
            operand,
        );
        let inward = &self.get_neighbour_distance(&Number::ONE) * &(-outward).into();
        self.add_for_each_sign(Expression::Apply(op, vec![self.shift_operand(operand, &inward)]), operand);
    }

    fn add_tie_faults(&mut self, operand: NodeId, places: i32) {
        let unit = Number::from_power_of_ten(-places);
        let unit_count = Expression::new_binary(Op::FloorDivide, operand, Expression::from_number(unit.clone()));
        let parity = Expression::new_binary(Op::Mod, unit_count, Expression::from_number(2.into()));
        let parities =
            [Relation::Equal, Relation::NotEqual].map(|relation| compare_with_zero(parity.clone(), relation));
        self.add_in_contexts(Mutation::Round(RoundingMode::HalfFloor), parities);
        self.faults.push(Fault {
            class: FaultClass::Piece,
            node: self.node,
            mutation: Mutation::Round(RoundingMode::HalfCeiling),
        });
        let distance = self.get_neighbour_distance(&unit);
        if &distance * &2.into() < unit {
            self.add(Expression::Apply(Op::Round(places), vec![self.shift_operand(operand, &distance)]));
        }
    }

    fn add_quotient_faults(&mut self, dividend: NodeId, divisor: NodeId) {
        let (op, spacing) = (self.spec[self.node].op.clone(), self.steps.get_operand_spacing(self.node));
        for shift in [-&spacing, spacing] {
            self.add_for_each_sign(
                Expression::new_binary(op.clone(), self.shift_operand(dividend, &shift), divisor),
                dividend,
            );
        }
    }

    /// The remainder wraps around one step too late, or one step too early.
    fn add_remainder_faults(&mut self, divisor: NodeId) {
        let greatest = self.shift_operand(divisor, &-&self.steps.get_operand_spacing(self.node));
        let is_greatest = Expression::new_binary(Op::Compare(Relation::Equal), self.node, greatest);
        self.add_in_contexts(Mutation::Replace(divisor), [compare_with_zero(self.node, Relation::Equal)]);
        self.add_in_contexts(Mutation::Substitute(Arc::new(Expression::from_number(Number::ZERO))), [is_greatest]);
    }
}
