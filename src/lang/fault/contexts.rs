//! The contexts in which the faults of a node are tested: modes first, then pieces, then the nearest conditions.
//!
//! A condition that must have one value for the node to be observable is no context.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::config::{
    MAX_CONTEXT_SEARCH, MAX_FLAGS_WITH_STATE, MAX_MODE_VALUES, MAX_MODES, MAX_NEIGHBOUR_CONDITIONS, MAX_PIECES,
};
use super::operands::{read_member_comparison, select_evenly};
use super::steps::Steps;
use crate::lang::spec::{DefinitionId, Expression, NodeId, Op, Relation, Spec, Value, VariableId};

pub(super) type Context = Arc<Expression>;

#[derive(Default)]
pub(super) struct Contexts {
    /// Ordered by priority.
    pub list: Vec<Context>,
    /// How many of the first are values of modes.
    pub mode_count: usize,
    /// Whether a bound left some out.
    pub is_truncated: bool,
}

/// What a result or a state depends on in one step.
pub(super) struct Support {
    pub node_count: usize,
    /// The nearest first.
    modes: Vec<VariableId>,
}

/// What the search around one node has found, the nearest first.
#[derive(Default)]
struct Neighbourhood {
    forced_modes: Vec<VariableId>,
    modes: Vec<VariableId>,
    conditions: Vec<NodeId>,
    is_truncated: bool,
}

pub(super) struct ContextFinder<'a> {
    spec: &'a Spec,
    steps: &'a Steps<'a>,
    /// For each node, whether it is defined on every input, so that a mutant can always evaluate it.
    is_total: Vec<bool>,
    /// For each variable, a context for each of its values; empty for a variable that is no mode.
    mode_values: Vec<Vec<Context>>,
    /// Shared, so that each is stored and encoded once.
    condition_values: FxHashMap<NodeId, [Context; 2]>,
    supports: FxHashMap<DefinitionId, Support>,
}

fn list_mode_values(spec: &Spec, variable: VariableId) -> Vec<Context> {
    let (ty, subject) = (&spec[variable].ty, Expression::from_variable(variable));
    if ty.is_bool() {
        return [true, false].map(|truth| Arc::new(subject.clone().with_polarity(truth))).into();
    }
    let members = ty.get_members().iter().map(|&member| Value::Member(member));
    let values = members.chain(ty.get_domain().allowed_values.iter().cloned().map(Value::Number));
    let compare =
        |value| Expression::new_binary(Op::Compare(Relation::Equal), subject.clone(), Expression::from_literal(value));
    values.map(compare).map(Arc::new).collect()
}

impl<'a> ContextFinder<'a> {
    pub fn new(spec: &'a Spec, steps: &'a Steps<'a>) -> ContextFinder<'a> {
        let mut is_total: Vec<bool> = Vec::with_capacity(spec.nodes.len());
        for node in &spec.nodes {
            let has_constant_divisor =
                || steps.constants[node.operands[1]].number().is_some_and(|value| !value.is_zero());
            let is_partial = node.op == Op::Gap || node.op.is_division() && !has_constant_divisor();
            // The root of a result is defined on every valid input.
            let names_result =
                matches!(node.op, Op::Ref(definition) if spec.results.contains(&definition) && !spec.has_state());
            is_total.push(names_result || !is_partial && node.operands.iter().all(|operand| is_total[operand.index()]));
        }
        let mode_values =
            (0..spec.variables.len()).map(|index| list_mode_values(spec, VariableId::new(index))).collect();
        let (condition_values, supports) = Default::default();
        ContextFinder { spec, steps, is_total, mode_values, condition_values, supports }
    }

    fn get_mode(&self, node: NodeId) -> Option<VariableId> {
        match self.spec[self.spec.resolve_references(node)].op {
            Op::Variable(variable) if !self.mode_values[variable.index()].is_empty() => Some(variable),
            _ => None,
        }
    }

    /// Returns the mode that the condition `node` tests, and the truth of `node` that leaves the mode one value.
    fn get_tested_mode(&self, node: NodeId) -> Option<(VariableId, Option<bool>)> {
        match (&self.spec[node].op, &self.spec[node].operands[..]) {
            (Op::Variable(_), _) if self.spec[node].ty.is_bool() => Some((self.get_mode(node)?, None)),
            (&Op::Compare(relation), &[left, right]) => {
                let (subject, _) = read_member_comparison(self.spec, left, right)?;
                Some((self.get_mode(subject)?, Some(relation == Relation::Equal)))
            }
            _ => None,
        }
    }

    pub fn get_support(&mut self, top: DefinitionId) -> &Support {
        if !self.supports.contains_key(&top) {
            let (mut queue, mut visited) = (VecDeque::from([self.spec[top].root]), FxHashSet::default());
            let mut support = Support { node_count: 0, modes: Vec::new() };
            while let Some(node) = queue.pop_front() {
                support.node_count += 1;
                match &self.spec[node].op {
                    op @ (Op::Ref(_) | Op::Variable(_)) if !visited.insert(op) => {}
                    Op::Variable(_) => support.modes.extend(self.get_mode(node)),
                    _ => queue.extend(&self.spec[node].operands),
                }
            }
            // Each node scans this list, so it keeps only as many of each kind as one search can select or exclude.
            let mut counts = [0, 0];
            support.modes.retain(|&mode| {
                let count = &mut counts[usize::from(self.spec[mode].ty.is_bool())];
                *count += 1;
                *count <= MAX_CONTEXT_SEARCH
            });
            self.supports.insert(top, support);
        }
        &self.supports[&top]
    }

    /// Breadth-first search of the side inputs along `path`, which leads from a node up to its result.
    fn search_neighbourhood(&self, path: impl Iterator<Item = NodeId>) -> Neighbourhood {
        let (spec, mut found) = (self.spec, Neighbourhood::default());
        let (mut path, mut queue) = (path.peekable(), VecDeque::new());
        for _ in 0..MAX_CONTEXT_SEARCH {
            let Some((node, required)) = queue.pop_front() else {
                let (Some(child), Some(&parent)) = (path.next(), path.peek()) else { return found };
                let get_required = |sibling: NodeId| match spec[parent].op {
                    Op::And | Op::Or => Some(spec[parent].op == Op::And),
                    Op::Implies => Some(spec[parent].operands[0] == sibling),
                    _ => spec
                        .get_evaluation_guard(parent, child)
                        .filter(|(guard, _)| *guard == sibling)
                        .map(|(_, truth)| truth),
                };
                let siblings = spec[parent].operands.iter().filter(|operand| **operand != child);
                queue.extend(siblings.map(|&sibling| (sibling, get_required(sibling))));
                continue;
            };
            let (op, operands) = (&spec[node].op, spec[node].operands.iter());
            match (op, self.get_tested_mode(node), required) {
                (_, Some((mode, fixing)), Some(truth)) if fixing.is_none_or(|fixing| fixing == truth) => {
                    found.forced_modes.push(mode);
                }
                (_, Some((mode, _)), _) => found.modes.push(mode),
                (Op::Ref(_), ..) | (Op::And, _, Some(true)) | (Op::Or, _, Some(false)) => {
                    queue.extend(operands.map(|&operand| (operand, required)));
                }
                (Op::Not, ..) => queue.extend(operands.map(|&operand| (operand, required.map(|truth| !truth)))),
                _ => {
                    let is_variable = self.steps.constants[node] == Value::Undefined && self.is_total[node.index()];
                    let is_free = matches!(op, Op::Compare(_)) && required.is_none() && is_variable;
                    found.conditions.extend((is_free && !found.conditions.contains(&node)).then_some(node));
                    let may_hold_condition =
                        |operand: &&NodeId| !spec[**operand].operands.is_empty() || spec[**operand].ty.is_bool();
                    queue.extend(operands.filter(may_hold_condition).map(|&operand| (operand, None)));
                }
            }
        }
        Neighbourhood { is_truncated: true, ..found }
    }

    /// Returns the condition that selects each piece of the operands of `comparison`, the outermost first.
    fn list_pieces(&self, comparison: NodeId) -> Vec<Expression> {
        let (spec, mut pieces) = (self.spec, Vec::new());
        let mut queue: VecDeque<(NodeId, Option<Expression>)> =
            spec[comparison].operands.iter().map(|&id| (id, None)).collect();
        for _ in 0..MAX_CONTEXT_SEARCH {
            let Some((node, selection)) = queue.pop_front() else { break };
            let operands = &spec[node].operands;
            let split = |order: [bool; 2]| order.map(|is_less| spec[node].build_piece_condition(is_less));
            let (conditions, branches) = match &spec[node].op {
                Op::If | Op::Rule { .. } if self.is_total[operands[0].index()] => (
                    [true, false].map(|truth| Expression::Node(operands[0]).with_polarity(truth)),
                    [operands[1], operands[2]],
                ),
                _ if !self.is_total[node.index()]
                    && matches!(spec[node].op, Op::Min | Op::Max | Op::Abs | Op::If | Op::Rule { .. } | Op::Gap) =>
                {
                    continue;
                }
                Op::Min => (split([true, false]), [operands[0], operands[1]]),
                Op::Max => (split([false, true]), [operands[0], operands[1]]),
                Op::Abs => (split([false, true]), [operands[0]; 2]),
                op => {
                    let is_followed =
                        spec[node].ty.is_number() && *op != Op::Count && self.steps.constants[node] == Value::Undefined;
                    queue.extend(operands.iter().filter(|_| is_followed).map(|&operand| (operand, selection.clone())));
                    pieces.extend(
                        selection
                            .filter(|selection| (operands.is_empty() || !is_followed) && !pieces.contains(selection)),
                    );
                    continue;
                }
            };
            for (condition, branch) in conditions.into_iter().zip(branches) {
                let outer = selection.clone();
                queue.push_back((
                    branch,
                    Some(outer.map_or(condition.clone(), |outer| Expression::new_binary(Op::And, outer, condition))),
                ));
            }
        }
        pieces
    }

    /// `path` leads from `node` up to the root of `top`. Contexts other than modes are listed only for a condition.
    pub fn list_contexts(&mut self, node: NodeId, path: impl Iterator<Item = NodeId>, top: DefinitionId) -> Contexts {
        let mut near = self.search_neighbourhood(path);
        // The class `member` varies the mode that the node itself tests.
        near.forced_modes.extend(self.get_tested_mode(node).map(|(mode, _)| mode));
        self.get_support(top);
        let limits = [MAX_MODES, if self.spec.has_state() { MAX_FLAGS_WITH_STATE } else { MAX_MODES }];
        let (mut contexts, mut selected) = (Contexts::default(), [Vec::new(), Vec::new()]);
        for mode in near.modes.iter().chain(&self.supports[&top].modes) {
            let is_flag = usize::from(self.spec[*mode].ty.is_bool());
            if !near.forced_modes.contains(mode) && !selected[is_flag].contains(mode) {
                let has_room = selected[is_flag].len() < limits[is_flag];
                selected[is_flag].extend(has_room.then_some(*mode));
                contexts.is_truncated |= !has_room;
            }
        }
        contexts.is_truncated |= selected.iter().map(Vec::len).sum::<usize>() > MAX_MODES;
        for values in selected.iter().flatten().take(MAX_MODES).map(|mode| &self.mode_values[mode.index()]) {
            contexts.list.extend(select_evenly(values, MAX_MODE_VALUES, node.index()));
            contexts.is_truncated |= values.len() > MAX_MODE_VALUES;
        }
        contexts.mode_count = contexts.list.len();
        if !self.spec[node].ty.is_bool() {
            return contexts;
        }
        let pieces = if matches!(self.spec[node].op, Op::Compare(_)) { self.list_pieces(node) } else { Vec::new() };
        contexts.is_truncated |=
            near.is_truncated || pieces.len() > MAX_PIECES || near.conditions.len() > MAX_NEIGHBOUR_CONDITIONS;
        contexts.list.extend(pieces.into_iter().take(MAX_PIECES).map(Arc::new));
        for &condition in near.conditions.iter().take(MAX_NEIGHBOUR_CONDITIONS) {
            let make_values = || [true, false].map(|truth| Arc::new(Expression::Node(condition).with_polarity(truth)));
            contexts.list.extend_from_slice(self.condition_values.entry(condition).or_insert_with(make_values));
        }
        contexts
    }
}
