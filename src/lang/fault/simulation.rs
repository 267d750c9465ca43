//! Concurrent fault simulation (Ulrich and Baker) of the programs that a test will judge.
//!
//! The original spec is evaluated once for each step and [`Translation`]; a mutant re-evaluates only the nodes that
//! its fault or its infected state changes. A result is *asserted* if every translation of the original passes on it.
//! A fault is *detected* once every translation of the mutant has failed on an asserted result.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::model::{Fault, Mutation};
use crate::base::number::Number;
use crate::lang::spec::{
    Arithmetic, Evaluation, Expectation, Expression, FanoutGraph, NodeId, Op, ProgramValue, Spec, Tolerance,
    Translation, Value, VariableId, Verdict,
};

/// The state variables of one program.
pub type ProgramState = Vec<ProgramValue>;

/// The nodes at which a mutant differs from the original.
type Changes = FxHashMap<NodeId, ProgramValue>;
/// The index of a translation, a node, and another value for it.
type NodeChange = (usize, NodeId, ProgramValue);

/// Whether each change that was tried at one step reaches an asserted result.
#[derive(Default)]
pub struct ObservabilityCache(FxHashMap<NodeChange, bool>);

pub struct FaultSimulator<'s> {
    pub spec: &'s Spec,
    /// The exact translation comes first.
    translations: Vec<Translation>,
    tolerances: Vec<Tolerance>,
    fanout: FanoutGraph,
    /// The index of each result, by its root.
    result_indexes: FxHashMap<NodeId, usize>,
    /// The nodes that read each state variable.
    state_readers: Vec<Vec<NodeId>>,
    /// Defined on the constant nodes only.
    constants: Evaluation<'s>,
}

/// One step of every translation of the original.
pub struct SimulatedStep {
    programs: Vec<ProgramStep>,
    expectations: Vec<Expectation>,
    /// For each result, whether a test may assert it.
    pub asserted: Vec<bool>,
    /// False where a translation divides by zero or overflows, so that the program may crash.
    pub is_defined: bool,
}

struct ProgramStep {
    variables: Vec<ProgramValue>,
    values: Vec<ProgramValue>,
    next_state: ProgramState,
}

/// A faulty program in every translation, along one test.
#[derive(Debug, Clone)]
pub struct Mutant {
    node: NodeId,
    replacement: Expression,
    initial_programs: Vec<MutantProgram>,
    programs: Vec<MutantProgram>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum MutantProgram {
    /// In the same state as the original.
    Uninfected,
    Infected(ProgramState),
    Failed,
}

impl<'s> FaultSimulator<'s> {
    /// Simulates exact programs, and those in the arithmetic that the spec declares.
    pub fn new(spec: &'s Spec) -> FaultSimulator<'s> {
        FaultSimulator::with_arithmetic(spec, spec.arithmetic)
    }

    /// Simulates programs in `arithmetic`, and judges them by the spec's own tolerances.
    pub fn with_arithmetic(spec: &'s Spec, arithmetic: Arithmetic) -> FaultSimulator<'s> {
        let (fanout, input_count) = (
            FanoutGraph::new(spec, spec.list_computed_roots().chain(list_initial_roots(spec))),
            spec.get_inputs().len(),
        );
        let mut state_readers = vec![Vec::new(); spec.list_state_variables().count()];
        for node in spec.list_node_ids().filter(|&node| fanout.is_used(node)) {
            if let Op::Variable(variable) = spec[node].op
                && let Some(state_index) = variable.index().checked_sub(input_count)
            {
                state_readers[state_index].push(node);
            }
        }
        FaultSimulator {
            spec,
            translations: [Translation::EXACT].into_iter().chain(Translation::list_inexact(spec, arithmetic)).collect(),
            tolerances: spec.get_tolerances(),
            fanout,
            result_indexes: spec.list_result_roots().zip(0..).collect(),
            state_readers,
            constants: spec.evaluate(Vec::new()),
        }
    }

    pub fn get_tolerances(&self) -> &[Tolerance] {
        &self.tolerances
    }

    pub fn has_floats(&self) -> bool {
        self.translations.len() > 1
    }

    /// Returns the state of each translation before the first step.
    pub fn get_initial_states(&self) -> Vec<ProgramState> {
        let get_state = |&translation: &Translation| {
            let values = if self.spec.has_state() { translation.evaluate_nodes(self.spec, &[]) } else { Vec::new() };
            self.read_state(translation, list_initial_roots(self.spec), |node| &values[node.index()])
        };
        self.translations.iter().map(get_state).collect()
    }

    fn read_state<'v>(
        &self,
        translation: Translation,
        roots: impl Iterator<Item = NodeId>,
        get_value: impl Fn(NodeId) -> &'v ProgramValue,
    ) -> ProgramState {
        let variables = (self.spec.get_inputs().len()..).map(VariableId::new);
        roots
            .zip(variables)
            .map(|(root, variable)| translation.convert_for_variable(self.spec, variable, get_value(root).clone()))
            .collect()
    }

    pub fn simulate_step(&self, inputs: &[Value], states: &[ProgramState]) -> SimulatedStep {
        let spec = self.spec;
        let simulate = |(&translation, state): (&Translation, &ProgramState)| {
            let mut variables = translation.convert_variables(spec, inputs);
            variables.extend_from_slice(state);
            let values = translation.evaluate_nodes(spec, &variables);
            let next_state = self.read_state(translation, list_next_roots(spec), |node| &values[node.index()]);
            ProgramStep { variables, values, next_state }
        };
        let programs: Vec<ProgramStep> = self.translations.iter().zip(states).map(simulate).collect();
        let get_values = |root: NodeId| programs.iter().map(move |program| &program.values[root.index()]);
        let expectations: Vec<Expectation> = spec
            .list_result_roots()
            .map(|root| Expectation::new(programs[0].values[root.index()].as_exact().clone()))
            .collect();
        let is_defined = spec.list_computed_roots().flat_map(get_values).all(|value| *value != ProgramValue::UNDEFINED);
        let is_asserted = |((root, expectation), tolerance): ((NodeId, &Expectation), &Tolerance)| {
            is_defined && get_values(root).all(|value| expectation.check_value(tolerance, value) == Verdict::Accepted)
        };
        let asserted = spec.list_result_roots().zip(&expectations).zip(&self.tolerances).map(is_asserted).collect();
        SimulatedStep { programs, expectations, asserted, is_defined }
    }

    /// Simulates a test from the initial state.
    pub fn simulate_test<'a>(&'a self, steps: &'a [Vec<Value>]) -> impl Iterator<Item = SimulatedStep> + 'a {
        let mut states = self.get_initial_states();
        steps.iter().map(move |inputs| {
            let step = self.simulate_step(inputs, &states);
            states = step.get_next_states();
            step
        })
    }

    /// For each step of a test and each result, whether the test may assert it.
    pub fn list_asserted_results(&self, steps: &[Vec<Value>]) -> Vec<Vec<bool>> {
        if !self.has_floats() {
            return vec![vec![true; self.tolerances.len()]; steps.len()];
        }
        self.simulate_test(steps).map(|step| step.asserted).collect()
    }

    /// Returns the mutant before the first step of a test.
    pub fn create_mutant(&self, fault: &Fault) -> Mutant {
        let programs = vec![MutantProgram::Uninfected; self.translations.len()];
        let mut mutant = Mutant {
            node: fault.node,
            replacement: self.fold_replacement(fault),
            initial_programs: Vec::new(),
            programs,
        };
        if self.spec.has_state() && self.constants[fault.node] != Value::Undefined {
            for (index, &translation) in self.translations.iter().enumerate() {
                let values = translation.evaluate_nodes(self.spec, &[]);
                let changes = self.propagate_mutant(translation, &values, &[], &mutant, []);
                let [original, mutated] = [&FxHashMap::default(), &changes].map(|changes| {
                    let get_value = |node: NodeId| changes.get(&node).unwrap_or(&values[node.index()]);
                    self.read_state(translation, list_initial_roots(self.spec), get_value)
                });
                if mutated != original {
                    mutant.programs[index] = MutantProgram::Infected(mutated);
                }
            }
            mutant.initial_programs.clone_from(&mutant.programs);
        }
        mutant
    }

    /// A programmer who misplaces a constant threshold writes another literal, and adds nothing at run time.
    fn fold_replacement(&self, fault: &Fault) -> Expression {
        fault.embed_replacement(self.spec, self.fold_origin(fault.get_origin()))
    }

    pub(super) fn fold_origin(&self, fault: &Fault) -> Expression {
        let (node, make_literal) =
            (&self.spec[fault.node], |number: Number| Expression::from_literal(Value::Number(number)));
        let (Mutation::Shift(shift), &[left, right]) = (&fault.mutation, &node.operands[..]) else {
            return fault.build_replacement(self.spec);
        };
        match (self.constants[left].number(), self.constants[right].number()) {
            (_, Some(threshold)) => Expression::new_binary(node.op.clone(), left, make_literal(threshold + shift)),
            (Some(threshold), _) => Expression::new_binary(node.op.clone(), make_literal(threshold - shift), right),
            (None, None) => fault.build_replacement(self.spec),
        }
    }

    /// Takes `mutant` through `step`. `is_activated` may be false only if the uninfected exact mutant has the
    /// results and the next state of the original.
    pub fn advance_mutant(&self, mutant: &mut Mutant, step: &SimulatedStep, is_activated: bool) {
        for (index, (&translation, original)) in self.translations.iter().zip(&step.programs).enumerate() {
            let changes = match &mutant.programs[index] {
                MutantProgram::Failed => continue,
                MutantProgram::Uninfected if index == 0 && !is_activated => continue,
                MutantProgram::Uninfected => {
                    self.propagate_mutant(translation, &original.values, &original.variables, mutant, [])
                }
                MutantProgram::Infected(state) => {
                    let (inputs, original_state) = original.variables.split_at(self.spec.get_inputs().len());
                    let infected = (0..state.len()).filter(|&index| state[index] != original_state[index]);
                    let readers = infected.flat_map(|index| self.state_readers[index].iter().copied());
                    self.propagate_mutant(translation, &original.values, &[inputs, state].concat(), mutant, readers)
                }
            };
            mutant.programs[index] = if changes.is_empty() {
                MutantProgram::Uninfected
            } else if self.has_rejected_result(step, &changes) {
                MutantProgram::Failed
            } else {
                let get_value = |node: NodeId| changes.get(&node).unwrap_or(&original.values[node.index()]);
                let state = self.read_state(translation, list_next_roots(self.spec), get_value);
                if state == original.next_state { MutantProgram::Uninfected } else { MutantProgram::Infected(state) }
            };
        }
    }

    /// Whether a test of this one step detects `fault`.
    /// `cache` belongs to `step`, and makes the faults of a long chain take linear time in all.
    pub fn detects(&self, step: &SimulatedStep, fault: &Fault, cache: &mut ObservabilityCache) -> bool {
        let replacement = self.fold_replacement(fault);
        step.programs.iter().zip(&self.translations).enumerate().all(|(index, (original, translation))| {
            let value = translation.evaluate_expression(
                &replacement,
                &|node| &original.values[node.index()],
                &original.variables,
            );
            self.is_observable(step, (index, fault.node, value), cache)
        })
    }

    /// Follows a change up a chain of single users, on which the changes of different faults soon coincide.
    fn is_observable(&self, step: &SimulatedStep, mut change: NodeChange, cache: &mut ObservabilityCache) -> bool {
        let (translation, original) = (self.translations[change.0], &step.programs[change.0]);
        let mut visited = Vec::new();
        let is_observable = loop {
            let (index, node, value) = &change;
            if *value == original.values[node.index()] {
                break false;
            }
            if let Some(&is_observable) = cache.0.get(&change) {
                break is_observable;
            }
            let (&[user], false) = (self.fanout.get_users(*node), self.fanout.is_root(*node)) else {
                let changes = self.propagate(
                    translation,
                    &original.values,
                    &original.variables,
                    (*node, |_: &_| value.clone()),
                    [],
                );
                visited.push(change);
                break self.has_rejected_result(step, &changes);
            };
            let (op, operands) = (&self.spec[user].op, &self.spec[user].operands);
            let get_operand =
                |at: usize| if operands[at] == *node { value } else { &original.values[operands[at].index()] };
            let next = (*index, user, translation.apply_operator(op, operands.len(), get_operand, &original.variables));
            visited.push(std::mem::replace(&mut change, next));
        };
        cache.0.extend(visited.into_iter().map(|change| (change, is_observable)));
        is_observable
    }

    fn has_rejected_result(&self, step: &SimulatedStep, changes: &Changes) -> bool {
        changes.iter().any(|(node, value)| {
            self.result_indexes.get(node).is_some_and(|&result| {
                step.asserted[result]
                    && step.expectations[result].check_value(&self.tolerances[result], value) == Verdict::Rejected
            })
        })
    }

    /// Whether `run` accepts the exact mutant at `step`, although it may assert every result.
    pub fn is_within_margin(&self, step: &SimulatedStep, fault: &Fault) -> bool {
        let mut mutant = self.create_mutant(fault);
        self.advance_mutant(&mut mutant, step, true);
        step.asserts_all() && mutant.programs[0] != MutantProgram::Failed
    }

    /// Whether the mutated literal rounds to the same float as the original, so that both are one program.
    pub fn is_lost_in_rounding(&self, fault: &Fault) -> bool {
        let fault = fault.get_origin();
        let (Op::Literal(Value::Number(literal)), Mutation::Shift(shift)) =
            (&self.spec[fault.node].op, &fault.mutation)
        else {
            return false;
        };
        let to_float = |number: &Number| self.spec.arithmetic.to_float(number);
        self.has_floats() && !literal.is_integer() && to_float(literal) == to_float(&(literal + shift))
    }

    /// For each result, whether `run` rejects it in every float translation, at some step of the test.
    pub fn find_rejected_results(&self, steps: &[Vec<Value>]) -> Vec<bool> {
        let mut is_rejected = vec![false; self.tolerances.len()];
        for step in self.simulate_test(steps).filter(|_| self.has_floats()) {
            for (index, root) in self.spec.list_result_roots().enumerate() {
                let judge = |program: &ProgramStep| {
                    step.expectations[index].check_value(&self.tolerances[index], &program.values[root.index()])
                };
                is_rejected[index] |= step.programs[1..].iter().all(|program| judge(program) == Verdict::Rejected);
            }
        }
        is_rejected
    }

    /// Returns a node through which the fault's whole effect passes, and at which one translation of the mutant has
    /// the value of the original. No input that gives this node's operands the same values can detect the fault.
    pub fn find_masking_node(&self, step: &SimulatedStep, fault: &Fault) -> Option<NodeId> {
        let mutant = self.create_mutant(fault);
        self.translations.iter().zip(&step.programs).find_map(|(&translation, original)| {
            let changes = self.propagate_mutant(translation, &original.values, &original.variables, &mutant, []);
            let Some(&last) = changes.keys().max() else { return Some(fault.node) };
            let users = changes.keys().flat_map(|&node| self.fanout.get_users(node));
            let mut frontier = users.filter(|user| !changes.contains_key(user));
            let masking_node = *frontier.next().filter(|user| **user > last)?;
            let is_observed = changes.keys().any(|&node| self.fanout.is_root(node));
            (!is_observed && frontier.all(|user| *user == masking_node)).then_some(masking_node)
        })
    }

    fn propagate_mutant(
        &self,
        translation: Translation,
        original: &[ProgramValue],
        variables: &[ProgramValue],
        mutant: &Mutant,
        infected_readers: impl IntoIterator<Item = NodeId>,
    ) -> Changes {
        let evaluate_site =
            |changes: &Changes| self.evaluate_replacement(translation, original, variables, mutant, changes);
        self.propagate(translation, original, variables, (mutant.node, evaluate_site), infected_readers)
    }

    /// Event-driven simulation: returns the nodes that differ from `original`, given the mutant's `variables`, the
    /// fault's site with its value after the changes below it, and the nodes that read infected variables.
    fn propagate(
        &self,
        translation: Translation,
        original: &[ProgramValue],
        variables: &[ProgramValue],
        (site, evaluate_site): (NodeId, impl Fn(&Changes) -> ProgramValue),
        infected_readers: impl IntoIterator<Item = NodeId>,
    ) -> Changes {
        let mut changes = FxHashMap::default();
        let mut queue: BinaryHeap<_> = infected_readers.into_iter().chain([site]).map(Reverse).collect();
        while let Some(Reverse(id)) = queue.pop() {
            while queue.peek() == Some(&Reverse(id)) {
                queue.pop();
            }
            let (node, get_value) =
                (&self.spec[id], |node: NodeId| changes.get(&node).unwrap_or(&original[node.index()]));
            let apply = || {
                translation.apply_operator(&node.op, node.operands.len(), |at| get_value(node.operands[at]), variables)
            };
            let value = if id == site { evaluate_site(&changes) } else { apply() };
            if value != original[id.index()] {
                changes.insert(id, value);
                queue.extend(self.fanout.get_users(id).iter().copied().map(Reverse));
            }
        }
        changes
    }

    /// The replacement may use the unmutated node, or later nodes of its definition, in the mutant's state.
    fn evaluate_replacement(
        &self,
        translation: Translation,
        original: &[ProgramValue],
        variables: &[ProgramValue],
        mutant: &Mutant,
        changes: &Changes,
    ) -> ProgramValue {
        let is_infected = mutant.programs.iter().any(|program| matches!(program, MutantProgram::Infected(_)));
        if is_infected && mutant.replacement.list_nodes().iter().any(|node| *node > mutant.node) {
            let values = translation.evaluate_nodes(self.spec, variables);
            return translation.evaluate_expression(&mutant.replacement, &|node| &values[node.index()], variables);
        }
        let get_value = |node: NodeId| changes.get(&node).unwrap_or(&original[node.index()]);
        let node = &self.spec[mutant.node];
        let unmutated =
            translation.apply_operator(&node.op, node.operands.len(), |at| get_value(node.operands[at]), variables);
        let get_node = |node: NodeId| if node == mutant.node { &unmutated } else { get_value(node) };
        translation.evaluate_expression(&mutant.replacement, &get_node, variables)
    }
}

fn list_initial_roots(spec: &Spec) -> impl Iterator<Item = NodeId> + '_ {
    spec.list_state_variables().map(|(_, initial, _)| spec[initial].root)
}

fn list_next_roots(spec: &Spec) -> impl Iterator<Item = NodeId> + '_ {
    spec.list_state_variables().map(|(_, _, next)| spec[next].root)
}

impl SimulatedStep {
    pub fn get_next_states(&self) -> Vec<ProgramState> {
        self.programs.iter().map(|program| program.next_state.clone()).collect()
    }

    /// Stops asserting the results at these indexes.
    pub fn omit_results(&mut self, indexes: &[usize]) {
        indexes.iter().for_each(|&index| self.asserted[index] = false);
    }

    pub fn asserts_all(&self) -> bool {
        self.is_defined && !self.asserted.contains(&false)
    }

    /// Whether a test may assert a result that depends on `node`, or no result depends on it.
    pub fn observes(&self, spec: &Spec, node: NodeId) -> bool {
        let is_used_where = |asserted: bool| {
            let roots = spec.list_result_roots().zip(&self.asserted).filter(|(_, flag)| **flag == asserted);
            spec.find_fanin_cone(roots.map(|(root, _)| root))[node.index()]
        };
        self.asserts_all() || self.is_defined && (is_used_where(true) || !is_used_where(false))
    }
}

impl Mutant {
    pub fn is_detected(&self) -> bool {
        self.programs.iter().all(|program| *program == MutantProgram::Failed)
    }

    /// Whether its exact state has grown too long to be simulated further.
    pub fn exceeds_bit_limit(&self) -> bool {
        let mut values = self.get_infected_state().into_iter().flatten();
        values.any(|value| value.as_exact().number().is_some_and(Number::exceeds_state_bit_limit))
    }

    /// Returns the exact mutant's state, where it differs from the original's.
    pub fn get_infected_state(&self) -> Option<&ProgramState> {
        if let MutantProgram::Infected(state) = &self.programs[0] { Some(state) } else { None }
    }

    /// Returns to the start of a test.
    pub fn reset(&mut self) {
        if self.initial_programs.is_empty() {
            self.programs.fill(MutantProgram::Uninfected);
        } else {
            self.programs.clone_from(&self.initial_programs);
        }
    }

    /// Returns all that changes along a test.
    pub fn get_states(&self) -> Vec<MutantProgram> {
        self.programs.clone()
    }
}
