//! Faults of operands: a wrong or hard-coded input, a mishandled end of its range, and an extra member.

use std::sync::Arc;

use super::class::FaultClass;
use super::config::{MAX_EXTRA_MEMBERS, MAX_RANGE_OCCURRENCES};
use super::model::{Fault, Mutation};
use crate::base::number::Number;
use crate::lang::spec::{Expression, MemberId, NodeId, Op, Relation, Spec, Value, VariableId};

/// Returns at most `limit` evenly spaced `items`. Different `offset`s select different ones.
pub(super) fn select_evenly<T: Clone>(items: &[T], limit: usize, offset: usize) -> Vec<T> {
    let count = items.len().min(limit);
    let offset = if count < items.len() { offset } else { 0 };
    (0..count).map(|index| items[(offset + index * items.len() / count) % items.len()].clone()).collect()
}

/// Returns the numeric input that `node` reads.
fn get_numeric_input(spec: &Spec, node: NodeId) -> Option<VariableId> {
    match spec[node].op {
        Op::Variable(variable) if variable.index() < spec.get_inputs().len() && spec[node].ty.is_number() => {
            Some(variable)
        }
        _ => None,
    }
}

/// Returns what a program may have in place of `node`, if that is a numeric input: the numeric inputs that are declared
/// before and after it, 0 and 1.
pub(super) fn list_wrong_operands(spec: &Spec, node: NodeId) -> Vec<Expression> {
    let Some(input) = get_numeric_input(spec, node) else { return Vec::new() };
    let inputs = spec.get_inputs();
    let is_numeric = |index: &usize| inputs[*index].ty.is_number();
    let neighbours = [(0..input.index()).rfind(is_numeric), (input.index() + 1..inputs.len()).find(is_numeric)];
    let neighbours = neighbours.into_iter().flatten().map(|index| Expression::from_variable(VariableId::new(index)));
    neighbours.chain([Number::ZERO, Number::ONE].map(Expression::from_number)).collect()
}

pub(super) fn add_operand_faults(spec: &Spec, node: NodeId, faults: &mut Vec<Fault>) {
    let substitutes = list_wrong_operands(spec, node).into_iter();
    faults.extend(substitutes.map(|substitute| Fault::substitute(FaultClass::Operand, node, substitute)));
}

/// For `subject == a or subject == b …`, returns the subject and the members.
pub(super) fn find_tested_members(spec: &Spec, mut node: NodeId) -> Option<(NodeId, Vec<MemberId>)> {
    let read_test = |node: NodeId| match (&spec[node].op, &spec[node].operands[..]) {
        (Op::Compare(Relation::Equal), &[left, right]) => read_member_comparison(spec, left, right),
        _ => None,
    };
    let mut tests = Vec::new();
    while spec[node].op == Op::Or {
        tests.push(read_test(spec[node].operands[1])?);
        node = spec[node].operands[0];
    }
    let (subject, member) = read_test(node)?;
    let has_one_subject = tests.iter().all(|(other, _)| spec[*other].op == spec[subject].op);
    has_one_subject.then(|| (subject, tests.into_iter().map(|(_, member)| member).chain([member]).collect()))
}

/// Returns the name and the member, if one operand is each.
pub(super) fn read_member_comparison(spec: &Spec, left: NodeId, right: NodeId) -> Option<(NodeId, MemberId)> {
    [(left, right), (right, left)].into_iter().find_map(|(subject, literal)| {
        match (&spec[subject].op, &spec[spec.resolve_references(literal)].op) {
            (Op::Variable(_) | Op::Ref(_), Op::Literal(Value::Member(member))) => Some((subject, *member)),
            _ => None,
        }
    })
}

/// Returns the members that the enum-valued `node` can have.
fn list_possible_members(spec: &Spec, node: NodeId) -> Vec<MemberId> {
    let (mut members, mut pending, mut visited) = (Vec::new(), vec![node], rustc_hash::FxHashSet::default());
    while let Some(node) = pending.pop() {
        match &spec[node].op {
            Op::Literal(Value::Member(member)) => members.push(*member),
            Op::Variable(variable) if visited.insert(spec[node].op.clone()) => {
                members.extend(spec[*variable].ty.get_members());
            }
            Op::Ref(_) if visited.insert(spec[node].op.clone()) => pending.push(spec[node].operands[0]),
            Op::If | Op::Rule { .. } => pending.extend(&spec[node].operands[1..]),
            _ => {}
        }
    }
    members.sort_unstable();
    members.dedup();
    members
}

/// Adds, for a test of membership at `node`, faults that treat one more member like those that it names. Returns
/// whether the bound left some out.
pub(super) fn add_member_faults(spec: &Spec, node: NodeId, parent: Option<NodeId>, faults: &mut Vec<Fault>) -> bool {
    let (tested, connective, relation) = match (&spec[node].op, &spec[node].operands[..]) {
        (Op::Compare(Relation::NotEqual), &[left, right]) => {
            let tested = read_member_comparison(spec, left, right).map(|(subject, member)| (subject, vec![member]));
            (tested, Op::And, Relation::NotEqual)
        }
        _ if parent.is_some_and(|parent| find_tested_members(spec, parent).is_some()) => return false,
        _ => (find_tested_members(spec, node), Op::Or, Relation::Equal),
    };
    let Some((subject, members)) = tested else { return false };
    let mut others = list_possible_members(spec, subject);
    others.retain(|other| !members.contains(other));
    for other in select_evenly(&others, MAX_EXTRA_MEMBERS.max(members.len()), node.index()) {
        let extra =
            Expression::new_binary(Op::Compare(relation), subject, Expression::from_literal(Value::Member(other)));
        faults.push(Fault::substitute(
            FaultClass::Member,
            node,
            Expression::new_binary(connective.clone(), node, extra),
        ));
    }
    others.len() > MAX_EXTRA_MEMBERS.max(members.len())
}

/// Returns the least and the greatest value of a numeric input, where it has them.
fn find_range_ends(spec: &Spec, input: VariableId) -> [Option<Number>; 2] {
    let (ty, domain) = (&spec[input].ty, spec[input].ty.get_domain());
    if !domain.allowed_values.is_empty() {
        return [domain.allowed_values.iter().min().cloned(), domain.allowed_values.iter().max().cloned()];
    }
    let step = ty.get_step().unwrap_or(Number::ratio(1, 1000));
    [(&domain.low, step.clone()), (&domain.high, -&step)].map(|(bound, inward)| {
        let bound = &bound.as_ref()?.value;
        let on_step = &bound.divide_by(&inward).ceil() * &inward;
        let candidates = [bound.clone(), on_step.clone(), &on_step + &inward];
        candidates
            .into_iter()
            .find(|end| end.decimal_places().is_some() && ty.contains_value(&Value::Number(end.clone())))
    })
}

/// Adds faults that read each end of an input's range, and zero, as an opposite end, as overflow does. Returns the
/// nodes that the bound left out.
pub(super) fn add_range_faults(spec: &Spec, is_used: &[bool], faults: &mut Vec<Fault>) -> Vec<NodeId> {
    let (mut occurrences, mut omitted) = (vec![Vec::new(); spec.get_inputs().len()], Vec::new());
    for node in spec.list_node_ids().filter(|node| is_used[node.index()]) {
        get_numeric_input(spec, node).inspect(|input| occurrences[input.index()].push(node));
    }
    let literals =
        spec.nodes.iter().filter_map(|node| if let Op::Literal(value) = &node.op { value.number() } else { None });
    let beyond_literals =
        Number::from_power_of_ten(literals.map(Number::get_decimal_exponent).max().unwrap_or(0).max(0) + 1);
    for (nodes, input) in occurrences.iter().zip((0..).map(VariableId::new)).filter(|(nodes, _)| !nodes.is_empty()) {
        let ends = find_range_ends(spec, input);
        let mut values: Vec<Number> = ends.iter().flatten().cloned().chain([Number::ZERO]).collect();
        values.retain(|value| spec[input].ty.contains_value(&Value::Number(value.clone())));
        values.sort_unstable();
        values.dedup();
        let [low, high] = ends;
        let misreadings = [low.unwrap_or(-&beyond_literals), high.unwrap_or(beyond_literals.clone())];
        let selected = select_evenly(nodes, MAX_RANGE_OCCURRENCES, 0);
        omitted.extend(nodes.iter().filter(|node| !selected.contains(node)));
        for value in values {
            let is_value = Expression::new_binary(
                Op::Compare(Relation::Equal),
                Expression::from_variable(input),
                Expression::from_number(value.clone()),
            );
            let context = Arc::new(is_value);
            for misreading in misreadings.iter().filter(|misreading| **misreading != value) {
                let change = Mutation::Substitute(Arc::new(Expression::from_number(misreading.clone())));
                let make_fault =
                    |&node: &NodeId| Arc::new(Fault { class: FaultClass::Range, node, mutation: change.clone() });
                faults.extend(
                    selected.iter().map(|node| make_fault(node).in_context(FaultClass::Range, context.clone())),
                );
            }
        }
    }
    omitted
}
