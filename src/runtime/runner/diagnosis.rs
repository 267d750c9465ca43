//! Single-fault diagnosis by fault simulation: finds the faults whose simulated outputs equal the program's outputs on
//! every test.
//!
//! Invariant: each remaining candidate is consistent with all steps simulated so far.

use rustc_hash::FxHashMap;

use super::outcome::{Run, Verdict};
use super::plan::Plan;
use crate::lang::fault::{Fault, FaultClass, FaultClasses, list_faults};
use crate::lang::spec::{Evaluation, IncrementalEvaluator, NodeId, Spec, Value};
use crate::suite::file::Cell;

/// Maximum number of node evaluations, which is one or two seconds of work.
const TICK_LIMIT: usize = 60_000_000;
/// The cost of evaluating one node incrementally, relative to a node in a full evaluation.
const INCREMENTAL_NODE_TICKS: usize = 4;
/// Up to this node count, the fault classes that are quadratic in the size of a definition are also tried.
const MAX_NODES_FOR_QUADRATIC_CLASSES: usize = 600;
/// In descending order of how often programmers make such a mistake.
const CLASSES_BY_LIKELIHOOD: [FaultClass; 19] = [
    FaultClass::Relation,
    FaultClass::Operator,
    FaultClass::Parentheses,
    FaultClass::Arithmetic,
    FaultClass::Rounding,
    FaultClass::Stale,
    FaultClass::Constant,
    FaultClass::Boundary,
    FaultClass::Missing,
    FaultClass::Negation,
    FaultClass::Xor,
    FaultClass::Use,
    FaultClass::Member,
    FaultClass::Piece,
    FaultClass::Operand,
    FaultClass::Variable,
    FaultClass::Extra,
    FaultClass::Range,
    FaultClass::Context,
];
const CODE_CLASSES: [FaultClass; 6] =
    [FaultClass::Xor, FaultClass::Member, FaultClass::Piece, FaultClass::Operand, FaultClass::Range, FaultClass::Use];

#[derive(Debug, Clone, Default)]
pub struct Diagnosis {
    /// Faults that the tests cannot distinguish. Empty if no test failed, or if no single fault is consistent.
    pub candidates: Vec<Fault>,
    /// Whether the search stopped early, so that more faults may be consistent.
    pub is_incomplete: bool,
}

/// The inputs and actual results of the steps of one test that have a response.
struct ObservedTest<'r> {
    inputs: &'r [Vec<Value>],
    actual: &'r [Vec<Cell>],
}

impl Run<'_> {
    /// Finds the faults that are consistent with the results. This is an expensive search, and it is not cached.
    pub fn diagnose_faults(&self) -> Diagnosis {
        let has_mismatch = self.results.iter().any(|result| !result.mismatches.is_empty());
        let Some(spec) = self.plan.spec.filter(|_| has_mismatch) else { return Diagnosis::default() };
        if self.is_interrupted {
            return Diagnosis { candidates: Vec::new(), is_incomplete: true };
        }
        let _span = tracing::info_span!("suspects").entered();
        let responded =
            self.plan.validated_inputs.iter().zip(&self.results).filter(|(_, result)| !result.actual.is_empty());
        let mut responded: Vec<_> =
            responded.filter_map(|(inputs, result)| Some((inputs.as_ref().ok()?, result))).collect();
        // A failure at an early step eliminates the most candidates at the lowest cost.
        responded.sort_by_key(|(_, result)| (result.verdict != Verdict::Failed, result.step));
        let tests: Vec<ObservedTest> = responded
            .iter()
            .map(|(inputs, result)| ObservedTest { inputs: &inputs[..result.actual.len()], actual: &result.actual })
            .collect();

        let mut simulator = FaultSimulator::new(self.plan, spec);
        // A confined fault often fits wherever its origin does, so the classes are searched from the most general.
        let mut code_classes = CODE_CLASSES.into_iter().fold(FaultClasses::NONE, FaultClasses::with);
        if spec.nodes.len() <= MAX_NODES_FOR_QUADRATIC_CLASSES {
            code_classes = code_classes.with(FaultClass::Variable).with(FaultClass::Extra);
        }
        let stages = [FaultClasses::CORE, code_classes, FaultClasses::NONE.with(FaultClass::Context)];
        let mut consistent = stages.into_iter().map(|classes| simulator.find_consistent_faults(classes, &tests));
        let mut candidates = consistent.find(|candidates| !candidates.is_empty()).unwrap_or_default();
        let get_rank = |fault: &Fault| CLASSES_BY_LIKELIHOOD.iter().position(|&class| class == fault.class);
        candidates.sort_by_key(|fault| (get_rank(fault), get_rank(fault.get_origin())));
        Diagnosis { candidates, is_incomplete: simulator.ticks > TICK_LIMIT }
    }
}

/// A fault that is consistent with all steps so far.
struct Candidate {
    fault: Fault,
    /// The mutant's state before the next step, if it differs from the original's.
    state: Option<Vec<Value>>,
}

/// The evaluation of one step by the original spec, with the program's actual results.
struct ObservedStep<'a> {
    original: Evaluation<'a>,
    next_state: Vec<Value>,
    actual: &'a [Cell],
    /// The roots of the results where `actual` differs from `original`.
    mismatched_roots: Vec<NodeId>,
}

/// The result of simulating one fault for one step.
#[derive(Clone)]
enum SimulationResult {
    Inconsistent,
    /// Contains the mutant's next state, if it differs from the original's.
    Consistent(Option<Vec<Value>>),
}

struct FaultSimulator<'a> {
    plan: &'a Plan<'a>,
    spec: &'a Spec,
    evaluator: IncrementalEvaluator,
    /// Maps the root of each result to its column index.
    columns_by_root: FxHashMap<NodeId, usize>,
    next_roots: Vec<NodeId>,
    ticks: usize,
}

impl<'a> FaultSimulator<'a> {
    fn new(plan: &'a Plan<'a>, spec: &'a Spec) -> FaultSimulator<'a> {
        let columns = spec.list_result_roots().zip(&plan.result_columns);
        let columns_by_root = columns.filter_map(|(root, column)| Some((root, (*column)?))).collect();
        let next_roots = spec.list_state_variables().map(|(_, _, next)| spec[next].root).collect();
        FaultSimulator { plan, spec, evaluator: IncrementalEvaluator::new(spec), columns_by_root, next_roots, ticks: 0 }
    }

    /// Returns the faults of `classes` that are consistent with all `tests`. A fault that was not fully simulated
    /// within `TICK_LIMIT` is excluded.
    fn find_consistent_faults(&mut self, classes: FaultClasses, tests: &[ObservedTest<'_>]) -> Vec<Fault> {
        let spec = self.spec;
        let is_in_initial_cone =
            spec.find_fanin_cone(spec.list_state_variables().map(|(_, initial, _)| spec[initial].root));
        let make_candidate = |fault: Fault| Candidate {
            state: is_in_initial_cone[fault.node.index()].then(|| fault.get_initial_state(spec)),
            fault,
        };
        let mut remaining = list_faults(spec, classes).unwrap_or_default();
        for test in tests {
            let mut candidates: Vec<Candidate> = remaining.into_iter().map(make_candidate).collect();
            for (original, actual) in spec.run(test.inputs.iter().cloned()).zip(test.actual) {
                self.filter_candidates(&mut candidates, &self.build_observed_step(original, actual));
                if candidates.is_empty() {
                    return Vec::new();
                }
            }
            remaining = candidates.into_iter().map(|candidate| candidate.fault).collect();
        }
        remaining
    }

    fn build_observed_step<'m>(&self, original: Evaluation<'m>, actual: &'m [Cell]) -> ObservedStep<'m> {
        let mismatched_roots =
            self.spec.list_result_roots().filter(|&root| !self.is_consistent(root, &original[root], actual)).collect();
        ObservedStep { next_state: original.next_state(), original, actual, mismatched_roots }
    }

    /// Whether `value` at `node` is consistent with `actual`. This is always true if `node` is not a result.
    fn is_consistent(&self, node: NodeId, value: &Value, actual: &[Cell]) -> bool {
        self.columns_by_root.get(&node).is_none_or(|&column| {
            let (actual_cell, column) = (&actual[column], &self.plan.columns[column]);
            let expected = value
                .number()
                .map_or_else(|| Cell::from_value(self.spec, value), |number| Cell::Number(number.clone()));
            *actual_cell == Cell::Missing || column.is_match(&expected, actual_cell)
        })
    }

    /// Retains the `candidates` that are consistent with `step`.
    fn filter_candidates(&mut self, candidates: &mut Vec<Candidate>, step: &ObservedStep<'_>) {
        let is_in_cone = step.mismatched_roots.first().map(|&root| self.spec.find_fanin_cone([root]));
        // Cached, because most faults of a node produce the same faulty value.
        let mut cache: FxHashMap<(NodeId, Value), SimulationResult> = FxHashMap::default();
        candidates.retain_mut(|Candidate { fault, state }| {
            let result = match state.take() {
                Some(state) => self.simulate_infected_state(fault, &state, step),
                None if is_in_cone.as_ref().is_some_and(|is_in_cone| !is_in_cone[fault.node.index()]) => {
                    SimulationResult::Inconsistent
                }
                None => {
                    self.ticks += INCREMENTAL_NODE_TICKS;
                    let key = (fault.node, step.original.evaluate_expression(&fault.build_replacement(self.spec)));
                    cache
                        .entry(key)
                        .or_insert_with_key(|(node, value)| self.simulate_node_change(*node, value, step))
                        .clone()
                }
            };
            let SimulationResult::Consistent(next_state) = result else { return false };
            *state = next_state;
            self.ticks <= TICK_LIMIT
        });
    }

    /// An infected `state` can affect any node, so the whole spec is evaluated, without and then with `fault`.
    fn simulate_infected_state(&mut self, fault: &Fault, state: &[Value], step: &ObservedStep<'_>) -> SimulationResult {
        self.ticks += 2 * self.spec.nodes.len();
        if self.ticks > TICK_LIMIT {
            return SimulationResult::Inconsistent;
        }
        let inputs = &step.original.variables[..self.spec.get_inputs().len()];
        let mutant = fault.evaluate(&self.spec.evaluate([inputs, state].concat()));
        match self.spec.list_result_roots().all(|root| self.is_consistent(root, &mutant[root], step.actual)) {
            true => SimulationResult::Consistent(Some(mutant.next_state()).filter(|state| *state != step.next_state)),
            false => SimulationResult::Inconsistent,
        }
    }

    fn simulate_node_change(&mut self, node: NodeId, value: &Value, step: &ObservedStep<'_>) -> SimulationResult {
        let consume_tick = || {
            self.ticks += INCREMENTAL_NODE_TICKS;
            self.ticks <= TICK_LIMIT
        };
        let Some(changed) = self.evaluator.propagate_change(&step.original, node, value, consume_tick) else {
            return SimulationResult::Inconsistent;
        };
        let is_consistent = step.mismatched_roots.iter().all(|root| changed.contains_key(root))
            && changed.iter().all(|(&node, value)| self.is_consistent(node, value, step.actual));
        if !is_consistent {
            return SimulationResult::Inconsistent;
        }
        let next = self.next_roots.iter().map(|root| changed.get(root).unwrap_or(&step.original[*root]).clone());
        SimulationResult::Consistent(
            self.next_roots.iter().any(|root| changed.contains_key(root)).then(|| next.collect()),
        )
    }
}
