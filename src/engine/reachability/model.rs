//! The transition system of a spec with state, and an invariant that over-approximates its reachable states.

use super::config::BACKTRACK_LIMIT;
use super::explore::Explorer;
use super::search::{Reachability, ReachabilitySearch};
use super::state_set::encode_state_set;
use super::step::{InputVector, StepSimulator};
use crate::engine::concretize::Concretizer;
use crate::engine::encode::{
    Assumption, AssumptionOrigin, Encoding, ObservabilityAnalysis, SymbolicSpec, SymbolicValue, encode_membership,
};
use crate::engine::feasibility::{InputConstraints, NoValidInput};
use crate::lang::fault::{FaultClass, FaultClasses, list_faults};
use crate::lang::spec::{Bound, Relation, Value};
use crate::smt::solver::{Answer, ResourceLimits, Solver};
use crate::smt::term::{Linear, Lit, NextState, Register, TermStore, TransitionSystem};

pub struct ReachabilityModel {
    /// The fault-free system, with the target `Lit::FALSE`.
    pub system: TransitionSystem,
    /// Input vectors that together make each condition observable in both polarities, at some state.
    pub alphabet: Vec<InputVector>,
    /// Holds in every reachable state.
    pub invariant: Lit,
    /// Whether `invariant` holds in the reachable states only.
    pub is_exact: bool,
    /// Whether explicit-state search is impractical: the product of independent slices is too large, or a register is
    /// continuous.
    pub has_state_explosion: bool,
}

/// Builds the register for the state variable of `encoding`.
pub(super) fn build_register(
    terms: &mut TermStore,
    encoding: &Encoding,
    initial_value: &Value,
    next: &SymbolicValue,
) -> Register {
    let next = match next {
        SymbolicValue::Bool(lit) => NextState::Bool(*lit),
        SymbolicValue::Arith(linear) => NextState::Arith(terms.intern_linear(encoding.convert_to_units(linear))),
    };
    Register { var: encoding.var, initial_value: encoding.encode(initial_value), next }
}

impl ReachabilityModel {
    /// Returns `None` for a spec without state. The explorer contains the explored states.
    pub fn from_circuit(
        circuit: &mut SymbolicSpec<'_>,
        budget: &ResourceLimits,
    ) -> Option<(ReachabilityModel, Explorer)> {
        if !circuit.spec.has_state() {
            return None;
        }
        // The constraints only guide input selection. `TransitionSystem::valid` checks each step, so omitting them is
        // sound.
        let input_constraints = InputConstraints::from_circuit(circuit, budget)
            .or_else(|_| InputConstraints::new(&circuit.terms, Vec::new(), &[], budget));
        Some(ReachabilityModel::new(circuit, &input_constraints.expect("an empty set of assumptions is satisfiable")))
    }

    fn new(circuit: &mut SymbolicSpec<'_>, input_constraints: &InputConstraints) -> (ReachabilityModel, Explorer) {
        let (spec, max_steps) = (circuit.spec, input_constraints.budget.max_steps());
        let registers =
            spec.list_state_variables().zip(spec.initial_state()).map(|((variable, _, next), initial_value)| {
                build_register(
                    &mut circuit.terms,
                    &circuit.encodings[variable.index()],
                    &initial_value,
                    &circuit.node_values[spec[next].root.index()].value,
                )
            });
        let registers = registers.collect();
        let valid = circuit.terms.make_conjunction(circuit.assumptions.iter().map(|assumption| assumption.lit));
        let system = TransitionSystem { input_count: spec.get_inputs().len(), registers, valid, target: Lit::FALSE };
        let alphabet = build_alphabet(circuit, input_constraints);
        let mut solver = Solver::new(&input_constraints.budget);
        let mut search = ReachabilitySearch::new(&mut solver, &input_constraints.budget, false);
        let thorough_ticks = Explorer::get_thorough_tick_limit(max_steps, input_constraints.budget.factor());
        // Also returns the literal of the explored state set, if that set is proved closed.
        let mut explore = |circuit: &mut SymbolicSpec<'_>, system: &TransitionSystem, tick_limit: u64| {
            let mut explorer =
                Explorer::new(StepSimulator::new(circuit, system.clone(), input_constraints), &alphabet, Vec::new());
            let is_closed =
                search.explore_with_refinement(circuit, &mut explorer, tick_limit) == Some(Reachability::Unreachable);
            let state_set = is_closed.then(|| encode_state_set(&mut circuit.terms, system, explorer.iter_states())[0]);
            (explorer, state_set)
        };
        // The state counts of independent slices multiply, so each slice is explored separately first.
        let (slices, mut product, mut slice_invariant) = (system.list_slices(&circuit.terms), 1_usize, Vec::new());
        for slice in slices.iter().filter(|_| slices.len() > 1) {
            let (explorer, state_set) = explore(circuit, slice, thorough_ticks / slices.len() as u64);
            product = product.saturating_mul(explorer.iter_states().len());
            slice_invariant.extend(state_set);
        }
        let has_state_explosion = product > Explorer::get_state_limit(max_steps);
        let (explorer, state_set) = explore(
            circuit,
            &system,
            if has_state_explosion {
                Explorer::get_quick_tick_limit(input_constraints.budget.factor())
            } else {
                thorough_ticks
            },
        );
        let is_exact = state_set.is_some();
        let has_state_explosion = !is_exact && (has_state_explosion || system.has_continuous_state(&circuit.terms));
        let invariant = state_set.unwrap_or_else(|| {
            let slice_invariant = circuit.terms.make_conjunction(slice_invariant);
            let context = circuit.terms.make_and(slice_invariant, valid);
            let ranges = infer_range_invariant(circuit, context, &mut solver);
            circuit.terms.make_and(slice_invariant, ranges)
        });
        tracing::info!(states = explorer.iter_states().len(), input_vectors = explorer.list_alphabet().len(), is_exact);
        (
            ReachabilityModel { system, alphabet: explorer.list_alphabet(), invariant, is_exact, has_state_explosion },
            explorer,
        )
    }

    /// Returns `input_constraints` extended by the invariant.
    pub fn constrain_to_invariant(
        &self,
        circuit: &SymbolicSpec<'_>,
        input_constraints: &InputConstraints,
    ) -> Result<InputConstraints, NoValidInput> {
        let invariants = circuit
            .terms
            .list_conjuncts(self.invariant)
            .into_iter()
            .map(|lit| Assumption { lit, origin: AssumptionOrigin::Type });
        let mut default_values = circuit.list_default_values();
        self.system
            .registers
            .iter()
            .for_each(|register| default_values[register.var.index()].1 = register.initial_value.clone());
        InputConstraints::new(
            &circuit.terms,
            invariants.chain(input_constraints.assumptions().iter().copied()).collect(),
            &default_values,
            &input_constraints.budget,
        )
    }

    /// Returns the fault-free system with `state` as its initial state.
    pub(super) fn with_initial_state(&self, circuit: &SymbolicSpec<'_>, state: &[Value]) -> TransitionSystem {
        let mut system = self.system.clone();
        for (register, value) in system.registers.iter_mut().zip(state) {
            register.initial_value = circuit.encodings[register.var.index()].encode(value);
        }
        system
    }

    /// Returns an explorer that starts at `state`. Its target is a step that satisfies `goal` and `final_constraints`.
    pub fn create_explorer(
        &self,
        circuit: &mut SymbolicSpec<'_>,
        final_constraints: &InputConstraints,
        state: &[Value],
        goal: Lit,
    ) -> Explorer {
        let target = circuit
            .terms
            .make_conjunction(final_constraints.assumptions().iter().map(|assumption| assumption.lit).chain([goal]));
        let system =
            TransitionSystem { target, ..self.with_initial_state(circuit, state) }.slice_to_target(&circuit.terms);
        Explorer::new(StepSimulator::new(circuit, system, final_constraints), &self.alphabet, Vec::new())
    }
}

fn build_alphabet(circuit: &mut SymbolicSpec<'_>, input_constraints: &InputConstraints) -> Vec<InputVector> {
    let (spec, observability) = (circuit.spec, ObservabilityAnalysis::new(circuit));
    let stuck_at_faults = list_faults(spec, FaultClasses::NONE.with(FaultClass::Missing)).unwrap_or_default();
    let mut goals: Vec<Lit> =
        stuck_at_faults.iter().map(|fault| observability.encode_detection(circuit, fault)).collect();
    let (mut local_search, concretizer, mut input_vectors) =
        (input_constraints.create_local_search(&circuit.terms), Concretizer::new(spec), Vec::new());
    let base = local_search.get_checkpoint();
    // The first vector is the default input, so that it is preferred where it suffices.
    loop {
        let input_vector =
            concretizer.concretize_inputs(circuit, &mut local_search)[..spec.get_inputs().len()].to_vec();
        if !input_vectors.contains(&input_vector) {
            input_vectors.push(input_vector);
        }
        local_search.backtrack_to(base);
        if goals.extract_if(.., |goal| local_search.try_assert(&circuit.terms, *goal, BACKTRACK_LIMIT)).count() == 0 {
            return input_vectors;
        }
    }
}

/// Houdini (Flanagan and Leino, 2001): returns the largest inductive conjunction of the declared bounds and enum
/// memberships of the states that hold initially.
fn infer_range_invariant(circuit: &mut SymbolicSpec<'_>, valid: Lit, solver: &mut Solver) -> Lit {
    let (spec, terms) = (circuit.spec, &mut circuit.terms);
    let mut candidates: Vec<[Lit; 2]> = Vec::new();
    for ((variable, _, next), initial_value) in spec.list_state_variables().zip(spec.initial_state()) {
        let ty = &spec[variable].ty;
        if ty.is_enum() && ty.contains_value(&initial_value) {
            let next = circuit.node_values[spec[next].root.index()].value.as_linear();
            candidates.push([
                circuit.encodings[variable.index()].is_member,
                encode_membership(terms, next, ty.get_members()),
            ]);
        }
        for (bound, relations) in [
            (&ty.get_domain().low, [Relation::Greater, Relation::GreaterOrEqual]),
            (&ty.get_domain().high, [Relation::Less, Relation::LessOrEqual]),
        ] {
            let Some(Bound { value, is_inclusive: included }) = bound else { continue };
            let values = [
                &SymbolicValue::from_value(&initial_value),
                &circuit.encodings[variable.index()].value,
                &circuit.node_values[spec[next].root.index()].value,
            ];
            let [initial_lit, current_lit, next_lit] = values.map(|symbolic_value| {
                terms.make_comparison(
                    symbolic_value.as_linear(),
                    relations[usize::from(*included)],
                    &Linear::from_constant(value.clone()),
                )
            });
            candidates.extend((initial_lit == Lit::TRUE).then_some([current_lit, next_lit]));
        }
    }
    loop {
        let (conjunction, count) =
            (terms.make_conjunction(candidates.iter().map(|[current_lit, _]| *current_lit)), candidates.len());
        candidates.retain(|[_, next_lit]| {
            matches!(solver.check_sat(terms, &[conjunction, valid, !*next_lit]), Answer::Unsat(_))
        });
        if candidates.len() == count {
            return conjunction;
        }
    }
}
