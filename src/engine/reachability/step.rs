//! One step of a transition system: simulates an input vector, or solves for one that satisfies goals at a given state.

use super::config::{BACKTRACK_LIMIT, SECONDARY_BACKTRACK_LIMIT, SIMULATION_TICKS_PER_BIT, SOLVING_TICKS_PER_BIT};
use crate::base::number::Number;
use crate::engine::concretize::{Concretizer, perturb_input};
use crate::engine::encode::SymbolicSpec;
use crate::engine::feasibility::InputConstraints;
use crate::lang::spec::VariableId;
use crate::smt::local_search::{Assignment, Checkpoint, LocalSearchSolver};
use crate::smt::term::{Lit, Model, NextState, TermStore, TransitionSystem, Var};

/// The value of each input variable at one step.
pub type InputVector = Vec<Number>;
/// The value of each register.
pub type State = Vec<Number>;

fn count_excess_bits(state: &[Number]) -> u64 {
    state
        .iter()
        .filter(|value| !value.is_integer())
        .map(|value| value.get_bit_length().saturating_sub(i64::BITS.into()))
        .sum()
}

pub struct StepSimulator {
    pub system: TransitionSystem,
    model: Model,
    local_search: LocalSearchSolver,
    base_checkpoint: Checkpoint,
    concretizer: Concretizer,
    /// The cost of arbitrary-precision arithmetic, which term visits do not count.
    bignum_ticks: u64,
}

impl StepSimulator {
    /// The input vectors that it solves for satisfy `input_constraints`.
    pub fn new(
        circuit: &SymbolicSpec<'_>,
        system: TransitionSystem,
        input_constraints: &InputConstraints,
    ) -> StepSimulator {
        let (mut model, local_search) = (Model::default(), input_constraints.create_local_search(&circuit.terms));
        model.resize_tables(&circuit.terms);
        StepSimulator {
            system,
            model,
            base_checkpoint: local_search.get_checkpoint(),
            local_search,
            concretizer: Concretizer::new(circuit.spec),
            bignum_ticks: 0,
        }
    }

    pub fn resize_tables(&mut self, terms: &TermStore) {
        self.model.resize_tables(terms);
        self.local_search.resize_tables(terms);
    }

    /// Returns the ticks spent so far: a deterministic cost measure.
    pub fn get_ticks(&self) -> u64 {
        self.model.ticks + self.local_search.get_ticks() + self.bignum_ticks
    }

    pub fn get_initial_state(&self) -> State {
        self.system.registers.iter().map(|register| register.initial_value.clone()).collect()
    }

    /// Sets the state and the input that [`StepSimulator::evaluate_lit`] and [`StepSimulator::compute_next_state`] use.
    pub fn load_step(&mut self, state: &[Number], input_vector: &[Number]) {
        self.bignum_ticks += SIMULATION_TICKS_PER_BIT * count_excess_bits(state);
        let inputs = input_vector.iter().enumerate().map(|(index, value)| (Var::new(index), value));
        for (var, value) in inputs.chain(self.system.registers.iter().map(|register| register.var).zip(state)) {
            if self.model.get_value(var) != value {
                self.model.set_value(var, value.clone());
            }
        }
    }

    pub fn evaluate_lit(&mut self, terms: &TermStore, lit: Lit) -> bool {
        self.model.evaluate_lit(terms, lit)
    }

    /// Returns `None` if the loaded step is invalid.
    pub fn compute_next_state(&mut self, terms: &TermStore) -> Option<State> {
        let model = &mut self.model;
        let is_valid = model.evaluate_lit(terms, self.system.valid);
        let values = self.system.registers.iter().map(|register| match register.next {
            NextState::Bool(lit) => i64::from(model.evaluate_lit(terms, lit)).into(),
            NextState::Arith(term) => model.evaluate_number(terms, term),
        });
        is_valid.then(|| values.collect())
    }

    /// Returns an input vector that satisfies, at `state`, as many of `goals` as possible, and then of `soft_goals`.
    /// Returns `None` if it satisfies no goal.
    pub fn solve_input(
        &mut self,
        circuit: &SymbolicSpec<'_>,
        state: &[Number],
        goals: impl IntoIterator<Item = Lit>,
        soft_goals: &[Lit],
    ) -> Option<InputVector> {
        let (mut goals, terms) = (goals.into_iter(), &circuit.terms);
        if !self.pin_state(terms, state) {
            return None;
        }
        goals.find(|&goal| self.local_search.try_assert(terms, goal, BACKTRACK_LIMIT))?;
        goals.for_each(|goal| _ = self.local_search.try_assert(terms, goal, SECONDARY_BACKTRACK_LIMIT));
        for &soft_goal in soft_goals {
            self.local_search.try_assert(&circuit.terms, soft_goal, BACKTRACK_LIMIT);
        }
        Some(self.concretize_input(circuit))
    }

    /// Returns the last solved input vector, with each value of `preferred` that its goals allow.
    pub fn bias_input(&mut self, terms: &TermStore, preferred: &[Number]) -> InputVector {
        let checkpoint = self.local_search.get_checkpoint();
        for (index, value) in preferred.iter().enumerate() {
            self.local_search.try_assert_with_hint(terms, Lit::TRUE, &[(Var::new(index), value.clone())], 0);
        }
        let input_vector = self.local_search.get_values()[..self.system.input_count].to_vec();
        self.local_search.backtrack_to(checkpoint);
        input_vector
    }

    /// Returns another input vector that satisfies the last solved goals, if a numeric input can change.
    pub fn perturb_last_input(&mut self, circuit: &SymbolicSpec<'_>, seed: u64) -> Option<InputVector> {
        let inputs: Vec<VariableId> = (0..self.system.input_count).map(VariableId::new).collect();
        perturb_input(circuit, &mut self.local_search, &inputs, seed)
            .then(|| self.local_search.get_values()[..inputs.len()].to_vec())
    }

    /// Returns the input vector of `values`, a model of `goal`, rounded as far as `goal` allows at the model's state.
    pub fn concretize_model(
        &mut self,
        circuit: &SymbolicSpec<'_>,
        goal: Lit,
        values: &Assignment,
    ) -> Option<InputVector> {
        self.local_search.backtrack_to(self.base_checkpoint);
        if !self.local_search.try_assert_with_hint(&circuit.terms, goal, values, BACKTRACK_LIMIT) {
            return None;
        }
        self.system.registers.iter().for_each(|register| self.local_search.pin_current_value(register.var));
        Some(self.concretize_input(circuit))
    }

    fn pin_state(&mut self, terms: &TermStore, state: &[Number]) -> bool {
        self.bignum_ticks += SOLVING_TICKS_PER_BIT * count_excess_bits(state);
        self.local_search.backtrack_to(self.base_checkpoint);
        let vars = || self.system.registers.iter().map(|register| register.var);
        let values: Assignment = vars().zip(state.iter().cloned()).collect();
        let is_satisfied = self.local_search.try_assert_with_hint(terms, Lit::TRUE, &values, BACKTRACK_LIMIT);
        vars().for_each(|var| self.local_search.assert_current_value(terms, var));
        is_satisfied
    }

    fn concretize_input(&mut self, circuit: &SymbolicSpec<'_>) -> InputVector {
        let mut values = self.concretizer.concretize_inputs(circuit, &mut self.local_search);
        values.truncate(self.system.input_count);
        values
    }
}
