//! The exponential strategies: Elmendorf's method (1973), partitioning and exhaustive testing. Each checks its
//! constraint count against the limit before it builds any.

use rustc_hash::FxHashMap;

use super::condition::{ConditionId, ConditionStore};
use super::config::MAX_COMBINATIONS;
use super::decision::Decision;
use super::mcdc::DecisionNetlist;
use super::options::{LimitError, Strategy};
use super::planner::{ConstraintSets, PartialConstraint, Planner};
use super::shape::{BooleanShape, NodeLiteral, list_subexpressions};
use crate::base::stack::ensure_stack;
use crate::engine::feasibility::Verdict;
use crate::lang::spec::{DefinitionKind, Expression, Op, Spec, Type, VariableId};

fn check_constraint_count(strategy: Strategy, count: f64) -> Result<(), LimitError> {
    if count <= MAX_COMBINATIONS {
        return Ok(());
    }
    let count = match count {
        _ if count < 1e15 => format!("{count}"),
        _ if count.is_finite() => format!("{count:.1e}"),
        _ => "over 1e308".to_owned(),
    };
    let (bound, advice) = match strategy {
        Strategy::Partition => ("up to ", "select fewer nodes with --nodes"),
        _ => ("", "`--strategy bor-mi` and `mcdc` grow linearly with the spec"),
    };
    Err(LimitError(format!(
        "{strategy} needs {bound}{count} constraints, and its limit is {MAX_COMBINATIONS}; {advice}"
    )))
}

/// Returns the operand assignments that give the operator the value `outcome`. Elmendorf's rules omit the true-true
/// assignment of `or`; `includes_both_true` adds it.
fn list_operand_assignments(shape: &BooleanShape, outcome: bool, includes_both_true: bool) -> Vec<Vec<NodeLiteral>> {
    let pairs = |[a, b]: [NodeLiteral; 2], predicate: &dyn Fn(bool, bool) -> bool| {
        let combinations = [(true, true), (true, false), (false, true), (false, false)].into_iter();
        combinations
            .filter(|&(x, y)| predicate(x, y))
            .map(|(x, y)| vec![a.with_polarity(x), b.with_polarity(y)])
            .collect()
    };
    match *shape {
        BooleanShape::Cause(_) => vec![Vec::new()],
        BooleanShape::Constant(truth) => vec![Vec::new(); usize::from(truth == outcome)],
        BooleanShape::Junction { is_and: true, operands } => pairs(operands, &|x, y| (x && y) == outcome),
        BooleanShape::Junction { operands, .. } => {
            pairs(operands, &|x, y| (x || y) == outcome && (includes_both_true || !(x && y)))
        }
        BooleanShape::Xor(operands) => pairs(operands, &|x, y| (x != y) == outcome),
        BooleanShape::Ite([condition, then, otherwise]) => {
            let arms = [(condition, then, otherwise), (condition.with_polarity(false), otherwise, then)];
            let assign_arm = |(taken, value, untaken): (NodeLiteral, NodeLiteral, NodeLiteral)| match includes_both_true
            {
                true => [true, false]
                    .map(|truth| vec![taken, value.with_polarity(outcome), untaken.with_polarity(truth)])
                    .to_vec(),
                false => vec![vec![taken, value.with_polarity(outcome)]],
            };
            arms.into_iter().flat_map(assign_arm).collect()
        }
    }
}

/// Returns the operand assignments that satisfy `target`. Elmendorf's rules apply to the operator as written, so
/// negations are not pushed inward.
fn list_justifications(spec: &Spec, mut target: NodeLiteral, includes_both_true: bool) -> Vec<Vec<NodeLiteral>> {
    while spec[spec.resolve_references(target.node)].op == Op::Not {
        target = NodeLiteral { node: spec[spec.resolve_references(target.node)].operands[0], truth: !target.truth };
    }
    list_operand_assignments(&NodeLiteral::from_node(target.node).get_shape(spec), target.truth, includes_both_true)
}

/// Counts the combinations that satisfy an expression, assuming independent causes.
struct CombinationCounter<'s> {
    spec: &'s Spec,
    /// Whether combinations are distinguished only by the outcomes of operators.
    operators_only: bool,
    cache: FxHashMap<NodeLiteral, f64>,
}

impl CombinationCounter<'_> {
    fn count_all(spec: &Spec, decisions: &[Decision], operators_only: bool) -> f64 {
        let mut counter = CombinationCounter { spec, operators_only, cache: FxHashMap::default() };
        let outcomes =
            decisions.iter().flat_map(|decision| [true, false].map(|truth| NodeLiteral { node: decision.node, truth }));
        outcomes.map(|target| counter.count_combinations(target)).sum()
    }

    fn count_combinations(&mut self, target: NodeLiteral) -> f64 {
        let spec = self.spec;
        let target = NodeLiteral { node: spec.resolve_references(target.node), ..target };
        if let Some(&cached) = self.cache.get(&target) {
            return cached;
        }
        let mut distinct = Vec::new();
        for mut assignment in list_justifications(spec, target, self.operators_only) {
            assignment
                .retain(|operand| !self.operators_only || !matches!(operand.get_shape(spec), BooleanShape::Cause(_)));
            if !distinct.contains(&assignment) {
                distinct.push(assignment);
            }
        }
        // A count can overflow to infinity, and infinity times 0 must be 0, not NaN.
        let multiply = |a: f64, b: f64| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
        let mut product = |assignment: &Vec<NodeLiteral>| {
            assignment.iter().map(|&operand| self.count_combinations(operand)).fold(1.0, multiply)
        };
        let count = ensure_stack(|| distinct.iter().map(&mut product).sum());
        self.cache.insert(target, count);
        count
    }
}

impl Planner<'_, '_> {
    pub(super) fn plan_elmendorf(&mut self, decisions: &[Decision]) -> Result<(), LimitError> {
        let spec = self.circuit.spec;
        check_constraint_count(Strategy::Elmendorf, CombinationCounter::count_all(spec, decisions, false))?;
        let (mut counter, mut cache) =
            (CombinationCounter { spec, operators_only: false, cache: FxHashMap::default() }, FxHashMap::default());
        self.plan_each_decision(decisions, |planner, root| {
            ConstraintSets([false, true].map(|truth| {
                to_partial_constraints(planner.enumerate_justifications(
                    root.with_polarity(truth),
                    &mut counter,
                    &mut cache,
                ))
            }))
        });
        Ok(())
    }

    fn enumerate_justifications(
        &mut self,
        target: NodeLiteral,
        counter: &mut CombinationCounter<'_>,
        cache: &mut FxHashMap<NodeLiteral, Vec<ConditionId>>,
    ) -> Vec<ConditionId> {
        let spec = self.circuit.spec;
        if let BooleanShape::Cause(cause) = target.get_shape(spec) {
            return vec![self.make_literal(cause)];
        }
        let target = NodeLiteral { node: spec.resolve_references(target.node), ..target };
        if let Some(cache) = cache.get(&target) {
            return cache.clone();
        }
        let mut conditions = Vec::new();
        for assignment in list_justifications(spec, target, false) {
            if assignment.iter().all(|&operand| counter.count_combinations(operand) > 0.0) {
                conditions.extend(assignment.into_iter().fold(vec![ConditionStore::TRUE], |prefixes, operand| {
                    let suffixes = ensure_stack(|| self.enumerate_justifications(operand, counter, cache));
                    self.build_cross_product(&prefixes, &suffixes)
                }));
            }
        }
        cache.insert(target, conditions.clone());
        conditions
    }

    fn build_cross_product(&mut self, left: &[ConditionId], right: &[ConditionId]) -> Vec<ConditionId> {
        left.iter().flat_map(|&a| right.iter().map(move |&b| (a, b))).map(|(a, b)| self.make_and(a, b)).collect()
    }

    pub(super) fn plan_exhaustive(&mut self, decisions: &[Decision]) -> Result<(), LimitError> {
        let netlists: Vec<DecisionNetlist> =
            decisions.iter().map(|&decision| DecisionNetlist::new(self.circuit, decision)).collect();
        check_constraint_count(
            Strategy::Exhaustive,
            netlists.iter().map(|netlist| (netlist.causes.len() as f64).exp2()).sum(),
        )?;
        for netlist in netlists {
            self.begin_decision(netlist.decision);
            let combinations = netlist.causes.iter().fold(vec![ConditionStore::TRUE], |prefixes, &node| {
                let values = [false, true].map(|truth| self.make_literal(NodeLiteral { node, truth }));
                self.build_cross_product(&prefixes, &values)
            });
            for (bits, partial) in to_partial_constraints(combinations).into_iter().enumerate() {
                let vector: Vec<u8> = (0..netlist.causes.len()).rev().map(|bit| (bits >> bit & 1) as u8).collect();
                self.emit_constraint(partial, netlist.evaluate_decision(&vector));
            }
        }
        Ok(())
    }

    pub(super) fn plan_operator_partition(&mut self, decisions: &[Decision]) -> Result<(), LimitError> {
        let spec = self.circuit.spec;
        check_constraint_count(Strategy::Partition, CombinationCounter::count_all(spec, decisions, true))?;
        self.plan_each_decision(decisions, |planner, root| {
            let inner = list_subexpressions(spec, root.node).into_iter().skip(1);
            let operators = inner.filter(|node| !matches!(node.get_shape(spec), BooleanShape::Cause(_)));
            let operators: Vec<Expression> = operators.map(|operator| operator.node.into()).collect();
            ConstraintSets([false, true].map(|truth| {
                let outcome = planner.make_literal(root.with_polarity(truth));
                to_partial_constraints(planner.list_feasible_combinations(outcome, &operators))
            }))
        });
        Ok(())
    }

    pub(super) fn plan_named_partition(&mut self, names: &[String]) -> Result<(), LimitError> {
        let spec = self.circuit.spec;
        let nodes = names.iter().map(|name| resolve_boolean_name(spec, name)).collect::<Result<Vec<_>, _>>()?;
        check_constraint_count(Strategy::Partition, (nodes.len() as f64).exp2())?;
        let Some(node) = spec.list_result_roots().next() else { return Ok(()) };
        self.begin_decision(Decision { node, guard: ConditionStore::TRUE });
        to_partial_constraints(self.list_feasible_combinations(ConditionStore::TRUE, &nodes))
            .into_iter()
            .for_each(|partial| self.emit_constraint(partial, None));
        self.plan.remarks.push(format!("The inputs are partitioned by {}.", names.join(", ")));
        Ok(())
    }

    /// Keeps the undecided combinations, so that they are reported.
    fn list_feasible_combinations(&mut self, start: ConditionId, nodes: &[Expression]) -> Vec<ConditionId> {
        nodes.iter().fold(vec![start], |prefixes, node| {
            let values =
                [true, false].map(|truth| self.plan.conditions.make_conjunct(self.circuit, node.clone(), truth));
            let mut extended = self.build_cross_product(&prefixes, &values);
            extended.retain(|&condition| {
                self.decide_guarded(self.plan.conditions.get_lit(condition)) != Verdict::Infeasible
            });
            extended
        })
    }
}

fn to_partial_constraints(conditions: Vec<ConditionId>) -> Vec<PartialConstraint> {
    conditions.into_iter().map(|condition| PartialConstraint { condition, subject: None, is_feasible: true }).collect()
}

fn resolve_boolean_name(spec: &Spec, name: &str) -> Result<Expression, LimitError> {
    let variable = spec.variables.iter().position(|variable| variable.name == name).map(VariableId::new);
    let variable = variable.map(|id| (&spec[id].ty.ty, Expression::Apply(Op::Variable(id), Vec::new())));
    let mut definitions = spec.definitions.iter().filter(|definition| definition.kind != DefinitionKind::Plausible);
    let definition = definitions.find(|definition| definition.name == name);
    match variable.or(definition.map(|definition| (&spec[definition.root].ty, definition.root.into()))) {
        Some((Type::Bool, expression)) => Ok(expression),
        Some(_) => {
            Err(LimitError(format!("`{name}` in --nodes is not Boolean; declare a condition on it with `cause`")))
        }
        None => Err(LimitError(format!("`{name}` in --nodes is not declared in the spec"))),
    }
}
